// One set's ranking as callers see it: without the board's hidden keys, and with shared ranks.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "core/board.h"
#include "core/result.h"
#include "store/store.h"

namespace tally {

// Gives each entry its rank. `ahead` counters come before the first, `above` of them with a greater
// count.
std::vector<RankedItem> WithRanks(std::vector<Entry> entries, std::int64_t ahead = 0,
                                  std::int64_t above = 0);

class VisibleRanking {
 public:
  VisibleRanking(Store& store, const Board& board, SetName set)
      : store_(store), hidden_(board.settings.hidden), set_(std::move(set)) {}

  absl::StatusOr<std::vector<RankedItem>> After(const std::optional<Entry>& after,
                                                std::size_t limit);
  // The key with its neighbours; empty if it has no rank.
  absl::StatusOr<std::vector<RankedItem>> Around(std::string_view key, std::size_t around);

  // Of a set that holds `size` counters, hidden ones included.
  absl::StatusOr<std::int64_t> VisibleSize(std::int64_t size);
  // Indexes count from the top if `descending`, and else from the bottom.
  absl::StatusOr<std::vector<Entry>> Slice(std::int64_t start, std::size_t limit, bool descending);
  // Gives each key's index in `ahead`.
  absl::Status Indexes(std::span<PositionRead> positions, bool descending);

 private:
  // A page that holds `query.limit` visible entries, or reaches the end, with the hidden ones too.
  absl::StatusOr<Page> PageWithHidden(PageQuery query);
  absl::StatusOr<std::vector<Count>> HiddenCounts();
  absl::StatusOr<std::vector<std::int64_t>> HiddenIndexes(bool descending);

  Store& store_;
  const std::set<std::string, std::less<>>& hidden_;
  const SetName set_;
};

}  // namespace tally
