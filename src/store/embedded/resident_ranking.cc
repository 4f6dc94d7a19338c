#include "store/embedded/resident_ranking.h"

#include "store/embedded/keys.h"

namespace tally::embedded {
namespace {

class ResidentRanking final : public RankingView {
 public:
  ResidentRanking(const ResidentSets& sets, std::string_view set_key) : lock_(sets.mutex()) {
    if (const Pin& resident = sets.Find(set_key)) {
      resident->idle_rounds.store(0, std::memory_order_relaxed);
      counters_ = &resident->counters;
    }
  }

  [[nodiscard]] bool found() const { return counters_ != nullptr; }

  absl::StatusOr<Page> ReadPage(const PageQuery& query) override {
    return found() ? counters_->ReadPage(query) : Page();
  }

  absl::Status ReadPositions(Ties ties, std::span<PositionRead> positions) override {
    for (PositionRead& position : positions) position = {.key = position.key};
    if (found()) counters_->ReadPositions(ties, positions);
    return absl::OkStatus();
  }

  absl::Status ReadCounts(std::span<CounterRead> counters) override {
    ranked::RankedSet::Read({&counters_, 1}, counters);
    return absl::OkStatus();
  }

  absl::StatusOr<std::int64_t> ReadSize() override {
    return found() ? counters_->summary().size : 0;
  }

 private:
  const absl::ReaderMutexLock lock_;
  const ranked::RankedSet* counters_ = nullptr;
};

}  // namespace

absl::StatusOr<std::unique_ptr<RankingView>> OpenResidentRanking(ResidentSets& sets,
                                                                 const SetName& set) {
  const std::string set_key = SetKey(set);
  auto view = std::make_unique<ResidentRanking>(sets, set_key);
  if (view->found() || set.period.empty()) return view;
  view.reset();
  // The pin keeps it in memory until the lock does.
  TALLY_ASSIGN_OR_RETURN(const Pin loaded, sets.Load(set_key));
  return std::make_unique<ResidentRanking>(sets, set_key);
}

}  // namespace tally::embedded
