#include "resp/numbers.h"

#include <algorithm>
#include <limits>
#include <string>

#include "core/text.h"
#include "resp/parser.h"

namespace tally::resp {
namespace {

// Takes one of `letters` from the front of `text`, and gives it or 0.
char TakeOneOf(std::string_view& text, std::string_view letters) {
  if (text.empty() || letters.find(text.front()) == std::string_view::npos) return 0;
  const char letter = text.front();
  text.remove_prefix(1);
  return letter;
}

std::string_view TakeDigits(std::string_view& text) {
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
  text.remove_prefix(digits.size());
  return digits;
}

Score ParseDecimal(std::string_view text) {
  constexpr Score kNoNumber = {.fault = Score::Fault::kNoNumber};
  constexpr Score kNotWhole = {.fault = Score::Fault::kNotWhole};
  const bool negative = TakeOneOf(text, "+-") == '-';
  if (Is(text, "inf") || Is(text, "infinity")) return kNotWhole;

  // The number is `digits` times ten to the `power`.
  std::string digits(TakeDigits(text));
  std::int64_t power = 0;
  if (TakeOneOf(text, ".") != 0) {
    const std::string_view fraction = TakeDigits(text);
    digits += fraction;
    power = -std::ssize(fraction);
  }
  if (digits.empty()) return kNoNumber;
  if (TakeOneOf(text, "eE") != 0) {
    constexpr std::int64_t kHuge = std::numeric_limits<std::int32_t>::max();
    const int sign = TakeOneOf(text, "+-") == '-' ? -1 : 1;
    const std::string_view exponent = TakeDigits(text);
    if (exponent.empty()) return kNoNumber;
    power += sign * std::min(FromDigits(exponent).value_or(kHuge), kHuge);
  }
  if (!text.empty()) return kNoNumber;

  for (; digits.ends_with('0'); digits.pop_back()) ++power;
  if (digits.empty()) return {};
  if (power < 0 || power > std::numeric_limits<std::int64_t>::digits10) return kNotWhole;
  digits.append(static_cast<std::size_t>(power), '0');
  const std::optional<std::int64_t> value = FromDigits(negative ? "-" + digits : digits);
  return value ? Score{.value = *value} : kNotWhole;
}

}  // namespace

std::optional<std::int64_t> ParseInteger(std::string_view text) {
  if (text.starts_with("-0") || (text.starts_with('0') && text.size() > 1)) return std::nullopt;
  return FromDigits(text);
}

Score ParseScore(std::string_view text) {
  if (const std::optional<std::int64_t> value = FromDigits(text)) return {.value = *value};
  return ParseDecimal(text);
}

}  // namespace tally::resp
