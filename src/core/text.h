// What counts as printable text.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace tally {

struct Character {
  enum class Kind : std::uint8_t { kPrintable, kControl, kInvalid };

  Kind kind = Kind::kPrintable;
  std::size_t bytes = 1;
};

// The first UTF-8 character of a text that is not empty.
Character FirstCharacter(std::string_view text);

}  // namespace tally
