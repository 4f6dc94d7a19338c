#include "store/simulated/copied_ranking.h"

#include <algorithm>
#include <tuple>
#include <utility>

namespace tally {
namespace {

bool Outranks(const Entry& a, const Entry& b) {
  return std::tie(a.count, a.key) > std::tie(b.count, b.key);
}

class CopiedRanking final : public RankingView {
 public:
  explicit CopiedRanking(std::vector<Entry> entries) : ranking_(std::move(entries)) {
    std::ranges::sort(ranking_, Outranks);
  }

  absl::StatusOr<Page> ReadPage(const PageQuery& query) override {
    std::vector<Entry> ranking = ranking_;
    if (query.reverse) std::ranges::reverse(ranking);
    auto first = std::ranges::next(ranking.begin(), query.skip, ranking.end());
    while (query.after && first != ranking.end() &&
           !(query.reverse ? Outranks(*first, *query.after) : Outranks(*query.after, *first))) {
      ++first;
    }
    const auto limit = static_cast<std::ptrdiff_t>(query.limit);
    Page page{.entries = {first, std::ranges::next(first, limit, ranking.end())}};
    if (query.placed && first != ranking.end()) {
      page.ahead = first - ranking.begin();
      page.above = std::ranges::find(ranking, first->count, &Entry::count) - ranking.begin();
    }
    return page;
  }

  absl::Status ReadPositions(Ties ties, std::span<PositionRead> positions) override {
    for (PositionRead& position : positions) {
      auto found = std::ranges::find(ranking_, position.key, &Entry::key);
      position.exists = found != ranking_.end();
      if (!position.exists) continue;
      position.count = found->count;
      if (ties == Ties::kShared) found = std::ranges::find(ranking_, found->count, &Entry::count);
      position.ahead =
          ties == Ties::kReversed ? ranking_.end() - found - 1 : found - ranking_.begin();
    }
    return absl::OkStatus();
  }

  absl::Status ReadCounts(std::span<CounterRead> counters) override {
    for (CounterRead& counter : counters) {
      const auto found = std::ranges::find(ranking_, counter.key, &Entry::key);
      counter.exists = found != ranking_.end();
      counter.count = counter.exists ? found->count : 0;
    }
    return absl::OkStatus();
  }

  absl::StatusOr<std::int64_t> ReadSize() override { return std::ssize(ranking_); }

 private:
  std::vector<Entry> ranking_;
};

}  // namespace

std::unique_ptr<RankingView> RankCopy(std::vector<Entry> entries) {
  return std::make_unique<CopiedRanking>(std::move(entries));
}

}  // namespace tally
