// Numbers as Redis's clients spell them.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace tally::resp {

// Redis's strict form: no sign but a minus, and no leading zero.
std::optional<std::int64_t> ParseInteger(std::string_view text);

struct Score {
  enum class Fault : std::uint8_t { kNone, kNoNumber, kNotWhole };

  std::int64_t value = 0;
  Fault fault = Fault::kNone;  // kNotWhole also stands for infinite and for out of range.
};

// Clients send a score as their language prints a float, such as 1.0 or 1e+18. It is read exactly,
// never through a double.
Score ParseScore(std::string_view text);

}  // namespace tally::resp
