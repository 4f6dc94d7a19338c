#include "transfer/count_text.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_replace.h>
#include <re2/re2.h>

#include <cmath>
#include <string>

#include "core/key.h"
#include "core/string_map.h"

namespace tally::transfer {
namespace {

// The sign and whole part of a number with a fraction of zeros, if any. The first pattern that
// matches decides. Groups of two are Indian: 12,34,567.
bool MatchWholePart(const std::string& text, bool decimal_comma, std::string& whole) {
  static const RE2 point_groups(R"(([+-]?[1-9]\d{0,2}(?:\.\d{3})+)(?:,0+)?)");
  static const RE2 comma_groups(R"(([+-]?[1-9]\d{0,2}(?:(?:,\d{3})*|(?:,\d\d)*),\d{3})(?:\.0+)?)");
  static const RE2 other(R"(([+-]?(?:\d+|[1-9]\d{0,2}(?:[ ']\d{3})+))(?:[.,]0+)?)");
  return (!decimal_comma && RE2::FullMatch(text, comma_groups, &whole)) ||
         RE2::FullMatch(text, point_groups, &whole) || RE2::FullMatch(text, other, &whole);
}

// 1.234E+03 spells out every digit, whereas 1.23E+11 is what a spreadsheet leaves of a long number.
void MovePointIfExact(std::string& text) {
  static const RE2 scientific(R"(([+-]?\d)(?:[.,](\d+))?[eE]\+?(\d\d?))");
  std::string first;
  std::string digits;
  std::size_t exponent = 0;
  if (!RE2::FullMatch(text, scientific, &first, &digits, &exponent)) return;
  if (digits.size() < exponent || digits.find_first_not_of('0', exponent) != std::string::npos)
    return;
  text = first + digits.substr(0, exponent);
}

}  // namespace

absl::StatusOr<Count> ParseCount(std::string_view text, bool decimal_comma) {
  Count count = 0;
  if (absl::SimpleAtoi(AbslView(text), &count)) return count;

  std::string ascii = absl::StrReplaceAll(
      AbslView(text),
      {{"\u00A0", " "}, {"\u202F", " "}, {"\u2009", " "}, {"\u2019", "'"}, {"\u2212", "-"}});
  absl::StripAsciiWhitespace(&ascii);
  if (ascii.empty()) return Error(ErrorCode::kInvalid, "the count is empty; write 0 for none");
  static const RE2 ambiguous(R"([+-]?[1-9]\d{0,2}\.\d{3})");
  if (!decimal_comma && RE2::FullMatch(ascii, ambiguous)) {
    return Error(ErrorCode::kInvalid,
                 "the count {} is ambiguous; if its point groups thousands, pass --decimal-comma",
                 Quote(text));
  }
  MovePointIfExact(ascii);
  std::string whole;
  if (!MatchWholePart(ascii, decimal_comma, whole)) {
    return Error(ErrorCode::kInvalid, "the count {} is not a whole number with all its digits",
                 Quote(text));
  }
  std::erase_if(whole, [](char c) { return c != '-' && !absl::ascii_isdigit(c); });
  if (!absl::SimpleAtoi(whole, &count)) {
    return Error(ErrorCode::kOverflow, "the count {} does not fit 64 bits", Quote(text));
  }
  return count;
}

absl::StatusOr<Count> CountOfDouble(double number) {
  constexpr double kFirstInexact = 0x1p53;
  if (std::trunc(number) != number) {
    return Error(ErrorCode::kInvalid, "the count {} is not a whole number", number);
  }
  if (std::abs(number) >= kFirstInexact) {
    return Error(ErrorCode::kOverflow, "the count {} is too large to be exact", number);
  }
  return static_cast<Count>(number);
}

}  // namespace tally::transfer
