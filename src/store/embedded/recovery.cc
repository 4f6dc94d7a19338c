#include "store/embedded/recovery.h"

#include <vector>

#include "store/embedded/current_periods.h"
#include "store/embedded/journal.h"
#include "store/embedded/keys.h"
#include "store/embedded/retirements.h"
#include "store/embedded/stored_set.h"

namespace tally::embedded {
namespace {

// Looking a record's counters up together is much faster than letting each write search.
void FindHints(JournalRecord& record, std::span<const Pin> pins) {
  std::vector<const ranked::RankedSet*> sets;
  for (const Pin& pin : pins) sets.push_back(&pin->counters);
  std::vector<CounterRead> reads;
  reads.reserve(record.counters.size());
  for (const CounterWrite& write : record.counters) reads.push_back({write.set, write.key});
  ranked::RankedSet::Read(sets, reads);
  for (std::size_t i = 0; i < reads.size(); ++i) record.counters[i].hint = reads[i].hint;
}

}  // namespace

absl::StatusOr<std::uint64_t> Recover(const Database& database, absl::Time now,
                                      ResidentSets& sets) {
  TALLY_ASSIGN_OR_RETURN(const StringSet retired, ReadRetirements(database, nullptr));
  TALLY_ASSIGN_OR_RETURN(const std::uint64_t checkpoint, ReadCheckpoint(database, nullptr));
  sets.BeginRecovery(checkpoint);
  const CurrentPeriods current(now);
  TALLY_RETURN_IF_ERROR(ListSets(database, nullptr, "", [&](std::string_view set_key) {
    const bool wanted = current.Has(PeriodIn(set_key)) && !retired.contains(LifeIn(set_key));
    return wanted ? sets.Load(set_key).status() : absl::OkStatus();
  }));

  std::vector<Pin> pins;
  const auto replay = [&](JournalRecord& record, std::size_t bytes) -> absl::Status {
    pins.clear();
    for (const std::string_view set_key : record.sets) {
      TALLY_ASSIGN_OR_RETURN(pins.emplace_back(), sets.Load(set_key, /*even_if_empty=*/true));
    }
    FindHints(record, pins);
    sets.Apply(record, bytes, pins);
    if (!record.retired.empty()) sets.TakeDropped();
    return absl::OkStatus();
  };
  TALLY_RETURN_IF_ERROR(ReplayJournal(database, nullptr, checkpoint, replay));
  sets.EndRecovery();
  return checkpoint;
}

}  // namespace tally::embedded
