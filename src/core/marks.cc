#include "core/marks.h"

#include <absl/strings/str_cat.h>

#include <algorithm>
#include <charconv>

namespace tally {
namespace {

constexpr absl::CivilDay kEpoch(1970, 1, 1);

// Takes one number and the space after it. Anything else reads as 0 and ends the text.
std::int64_t TakeNumber(std::string_view& text) {
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  const auto taken = static_cast<std::size_t>(end - text.data()) + 1;
  text.remove_prefix(error == std::errc() ? std::min(taken, text.size()) : text.size());
  return number;
}

}  // namespace

MarkName MarkOf(const Board& board, MarkKind kind, std::string_view key, std::string_view subject) {
  return {kind, board.name, board.generation, std::string(key), std::string(subject)};
}

std::string Encode(const KeyState& state) {
  if (state.alias.empty()) return absl::StrCat(state.generation);
  return absl::StrCat(state.generation, " ", state.alias_generation, " ", state.alias);
}

KeyState DecodeKeyState(std::string_view value) {
  KeyState state;
  state.generation = TakeNumber(value);
  state.alias_generation = TakeNumber(value);
  state.alias = value;
  return state;
}

void Gift::Record(const Part& part) {
  if (part.units == 0) return;
  const auto same = std::ranges::find_if(
      parts, [&](const Part& other) { return other.day == part.day && other.units == part.units; });
  if (same == parts.end()) {
    parts.push_back(part);
  } else {
    same->amount += part.amount;  // The parts add up to no more than `given`.
  }
}

std::string Encode(const Gift& gift) {
  std::string value = absl::StrCat(gift.key_generation, " ", gift.given, " ", gift.since_ms);
  for (const Gift::Part& part : gift.parts) {
    absl::StrAppend(&value, " ", part.day - kEpoch, " ", part.units, " ", part.amount);
  }
  return value;
}

Gift DecodeGift(std::string_view value) {
  Gift gift{TakeNumber(value), TakeNumber(value), TakeNumber(value)};
  while (!value.empty()) {
    gift.parts.push_back({kEpoch + TakeNumber(value), TakeNumber(value), TakeNumber(value)});
  }
  return gift;
}

}  // namespace tally
