// What counts as printable text, and as an integer.
#pragma once

#include <charconv>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace tally {

struct Character {
  enum class Kind : std::uint8_t { kPrintable, kControl, kInvalid };

  Kind kind = Kind::kPrintable;
  std::size_t bytes = 1;
};

// The first UTF-8 character of a text that is not empty.
Character FirstCharacter(std::string_view text);

// Digits, perhaps after a minus sign, and nothing else.
inline std::optional<std::int64_t> FromDigits(std::string_view text) {
  std::int64_t value = 0;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || stop != text.data() + text.size()) return std::nullopt;
  return value;
}

}  // namespace tally
