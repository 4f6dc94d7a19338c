// Finds the best counters of a rolling window from the rankings of its days.
//
// It walks down all the days' rankings at once. A counter not yet met can have no more than the sum
// of the counts reached, so the walk ends as soon as enough counters are known to beat that. Only
// counters that could still make the list are then looked up in the days where they were not met.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/board.h"
#include "core/string_map.h"
#include "store/store.h"

namespace tally {

// Higher counts first, then descending keys.
bool RanksBefore(const Entry& a, const Entry& b);

// The start of a ranking, in order, less hidden keys.
struct Leaders {
  std::vector<Entry> entries;
  // Every counter that does not rank after this is listed. None: every counter is.
  std::optional<Entry> boundary;
};

// Lists at least `least` counters if there are so many, and at most `most`.
absl::StatusOr<Leaders> ScanRolling(Store& store, const Board& board, std::span<const SetName> days,
                                    std::size_t least, std::size_t most);

// Puts these keys where their present sums belong, and keeps at most `most` entries.
absl::Status UpdateLeaders(Store& store, std::span<const SetName> days, const StringSet& keys,
                           std::size_t most, Leaders& leaders);

}  // namespace tally
