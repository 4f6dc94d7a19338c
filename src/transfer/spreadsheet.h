// What a CSV file must do so that a spreadsheet and an import both read a text as that text.
#pragma once

#include <string>
#include <string_view>

#include "transfer/rows.h"

namespace tally::transfer {

// A text that a spreadsheet would run as a formula gets an apostrophe in front.
void AppendCsvRow(const Row& row, bool with_title, std::string& out);

// Takes that apostrophe off again.
std::string_view Unguard(std::string_view cell);

// Whether this is what people call a row that sums the others. An export puts such a key in quotes.
bool IsTotalLabel(std::string_view key);

}  // namespace tally::transfer
