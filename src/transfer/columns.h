// Which columns of a table, or fields of an object, hold the key, the count and the title.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "core/error.h"

namespace tally::transfer {

// What the user has said about a file. A column is a name, a number from 1, or empty to go by the
// usual names.
struct Layout {
  std::string key_column;
  std::string count_column;
  std::string title_column;
  bool decimal_comma = false;
};

struct Columns {
  std::size_t key = 0;
  std::size_t count = 0;
  std::optional<std::size_t> title;
};

// kNotFound if these names lack a key or a count, and kInvalid if they leave a choice.
absl::StatusOr<Columns> ChooseColumns(std::span<const std::string> names, const Layout& layout);

}  // namespace tally::transfer
