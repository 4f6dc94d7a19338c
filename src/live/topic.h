// What a subscriber can watch.
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <string>

#include "core/request.h"

namespace tally::live {

struct Topic {
  enum class Kind : std::uint8_t { kCount, kTotal, kTop };

  Kind kind = Kind::kCount;
  std::string board;
  // Of a count, its key. Of a top list, any name by which its subscribers tell it from others.
  std::string name;
  Window window;          // Of a top list.
  std::size_t limit = 0;  // Likewise.

  auto operator<=>(const Topic&) const = default;
};

// Reads the topic's present state. The texts are copied into `request`.
void AddRead(const Topic& topic, Request& request);

}  // namespace tally::live
