// One set's ranking at one moment, as callers see it: without the board's hidden keys, and with
// shared ranks.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "core/board.h"
#include "core/operation.h"
#include "core/result.h"
#include "store/ranking_view.h"

namespace tally {

// Gives each entry its rank. `ahead` counters come before the first, `above` of them with a greater
// count.
std::vector<RankedItem> WithRanks(std::vector<Entry> entries, std::int64_t ahead = 0,
                                  std::int64_t above = 0);

// Good for one question.
class VisibleRanking {
 public:
  VisibleRanking(std::unique_ptr<RankingView> view, const Board& board)
      : view_(std::move(view)), hidden_(board.settings.hidden) {}

  absl::StatusOr<std::vector<RankedItem>> After(const std::optional<Entry>& after,
                                                std::size_t limit);
  // The key with its neighbours; empty if it has no rank.
  absl::StatusOr<std::vector<RankedItem>> Around(std::string_view key, std::size_t around);

  // Refused if, with the `listed` counters of earlier ranges, it would pass kMaxRangeItems.
  absl::StatusOr<std::vector<Entry>> Between(const Range& range, std::size_t listed);
  // Gives each key's index in `ahead`, from the top if `descending` and else from the bottom.
  absl::Status Indexes(std::span<PositionRead> positions, bool descending);

 private:
  // Comes before the question's last read, but for those of hidden keys.
  void Conclude() {
    if (hidden_.empty()) view_->EndWithNextRead();
  }
  absl::StatusOr<std::vector<RankedItem>> Alone(std::string_view key);
  absl::StatusOr<std::int64_t> Size();
  absl::StatusOr<std::vector<Entry>> Slice(std::int64_t start, std::size_t limit, bool descending);
  // A page that holds `query.limit` visible entries, or reaches the end, with the hidden ones too.
  absl::StatusOr<Page> PageWithHidden(PageQuery query);
  absl::StatusOr<std::vector<Count>> HiddenCounts();
  absl::StatusOr<std::vector<std::int64_t>> HiddenIndexes(bool descending);

  std::unique_ptr<RankingView> view_;
  const std::set<std::string, std::less<>>& hidden_;
};

}  // namespace tally
