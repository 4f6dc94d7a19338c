// What the marks of keys and gifts hold. Both are stored as text: numbers, separated by spaces.
#pragma once

#include <absl/time/civil_time.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/board.h"
#include "core/records.h"

namespace tally {

MarkName MarkOf(const Board& board, MarkKind kind, std::string_view key,
                std::string_view subject = {});

// "GENERATION" or "GENERATION ALIAS_GENERATION ALIAS". A key without a mark has the defaults.
struct KeyState {
  std::int64_t generation = 0;  // Deleting the key raises it, which disowns the gifts made before.
  std::string alias;            // The key that it was merged into, if any,
  std::int64_t alias_generation = 0;  // and that key's generation then.
};

std::string Encode(const KeyState& state);
KeyState DecodeKeyState(std::string_view value);

// "KEY_GENERATION GIVEN SINCE_MS", then "DAY UNITS AMOUNT" for each part, with days from 1970.
struct Gift {
  // So much went into the windows of this day. An undo takes it from just those.
  struct Part {
    absl::CivilDay day;
    std::int64_t units = 0;  // Bit 0 for the day's set, then week, month and year.
    Count amount = 0;
  };

  std::int64_t key_generation = 0;
  Count given = 0;
  std::int64_t since_ms = 0;  // Unix time of the first increment.
  std::vector<Part> parts;

  void Record(const Part& part);
};

std::string Encode(const Gift& gift);
Gift DecodeGift(std::string_view value);

}  // namespace tally
