// JSON written piece by piece, where building a document first would cost more than the job.
#pragma once

#include <string>
#include <string_view>

#include "transfer/rows.h"

namespace tally::transfer {

// As a JSON string, with its quotes.
std::string JsonText(std::string_view text);

// [key, count], or [key, count, title].
void AppendJsonRow(const Row& row, std::string& out);

}  // namespace tally::transfer
