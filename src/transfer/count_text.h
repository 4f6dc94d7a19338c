// Counts as people and spreadsheets write them.
#pragma once

#include <string_view>

#include "core/count.h"
#include "core/error.h"

namespace tally::transfer {

// Takes 1234, 1,234, 1 234, 1'234, 1.234.567 and 1234.00. Refuses what is rounded (1.2K, 1E+11) or
// not whole, and 1.234 unless `decimal_comma` says that a point groups thousands.
absl::StatusOr<Count> ParseCount(std::string_view text, bool decimal_comma);

// Refuses a number that is not whole, or so large that it may have been rounded.
absl::StatusOr<Count> CountOfDouble(double number);

}  // namespace tally::transfer
