// Reads counts from the text of a file. A failure names its line.
#pragma once

#include <string>
#include <string_view>

#include "transfer/columns.h"
#include "transfer/rows.h"

namespace tally::transfer {

// Each gives what it took for the key and the count, for the user to see.

// Comma, tab, semicolon or bar separated, with or without a header and titles above it.
absl::StatusOr<std::string> ReadTable(std::string_view text, const Layout& layout,
                                      const RowSink& sink);

// One object a line, among blank lines and lines that start with #.
absl::StatusOr<std::string> ReadJsonLines(std::string_view text, const Layout& layout,
                                          const RowSink& sink);

// Whichever of the two the first line of data calls for.
absl::StatusOr<std::string> ReadRows(std::string_view text, const Layout& layout,
                                     const RowSink& sink);

}  // namespace tally::transfer
