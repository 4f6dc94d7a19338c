// Counts on their way in or out, whatever the file or service that holds them.
#pragma once

#include <functional>
#include <string_view>

#include "core/count.h"
#include "core/error.h"

namespace tally::transfer {

struct Row {
  std::string_view key;
  Count count = 0;
  std::string_view title;  // Empty if it has none.

  bool operator==(const Row&) const = default;
};

// The texts last only for the call. A failure ends the reading.
using RowSink = std::function<absl::Status(const Row&)>;

}  // namespace tally::transfer
