#include "store/embedded/set_reader.h"

#include <absl/container/inlined_vector.h>

#include <algorithm>

#include "store/embedded/keys.h"
#include "store/embedded/stored_set.h"

namespace tally::embedded {

absl::Status SetReader::Read(const Lookup& lookup, std::vector<Pin>& pins) const {
  absl::InlinedVector<const ranked::RankedSet*, 8> in_memory(lookup.sets.size());
  std::string set_key;
  {
    const absl::ReaderMutexLock lock(sets_.mutex());
    pins.reserve(lookup.sets.size());
    for (std::size_t i = 0; i < in_memory.size(); ++i) {
      if (i == pins.size()) {
        AssignSetKey(lookup.sets[i], set_key);
        pins.push_back(sets_.Find(set_key));
      }
      if (pins[i]) in_memory[i] = &pins[i]->counters;
    }
    ranked::RankedSet::Read({in_memory.data(), in_memory.size()}, lookup.counters);
    for (SummaryRead& read : lookup.summaries) {
      read.summary = in_memory[read.set] != nullptr ? in_memory[read.set]->summary() : Summary{};
    }
  }

  const auto on_disk = [&](std::uint32_t set) {
    return in_memory[set] == nullptr && !lookup.sets[set].period.empty();
  };
  std::vector<CounterRead*> stored;
  for (CounterRead& read : lookup.counters) {
    if (on_disk(read.set)) stored.push_back(&read);
  }
  std::ranges::sort(stored, {}, &CounterRead::set);
  for (auto read = stored.begin(); read != stored.end();) {
    const std::uint32_t set = (*read)->set;
    AssignSetKey(lookup.sets[set], set_key);
    StoredSet pages(database_, set_key);
    for (; read != stored.end() && (*read)->set == set; ++read) {
      TALLY_RETURN_IF_ERROR(pages.Read(**read));
    }
  }
  for (SummaryRead& read : lookup.summaries) {
    if (!on_disk(read.set)) continue;
    TALLY_ASSIGN_OR_RETURN(read.summary, ReadHeader(database_, SetKey(lookup.sets[read.set])));
  }
  for (PeriodsRead& read : lookup.periods) TALLY_RETURN_IF_ERROR(ReadPeriods(read));
  return absl::OkStatus();
}

// Memory comes first: a set that leaves it meanwhile has its header by then.
absl::Status SetReader::ReadPeriods(PeriodsRead& read) const {
  const std::string life = LifeKey(read.board, read.generation);
  {
    const absl::ReaderMutexLock lock(sets_.mutex());
    read.periods = sets_.PeriodsOf(life);
  }
  TALLY_RETURN_IF_ERROR(ListSets(database_, nullptr, life, [&](std::string_view set_key) {
    read.periods.emplace_back(PeriodIn(set_key));
    return absl::OkStatus();
  }));
  std::erase(read.periods, "");
  std::ranges::sort(read.periods);
  read.periods.erase(std::ranges::unique(read.periods).begin(), read.periods.end());
  return absl::OkStatus();
}

absl::StatusOr<std::vector<Entry>> SetReader::ScanKeys(const SetName& set,
                                                       const KeyQuery& query) const {
  std::vector<Entry> entries;
  const std::string from = std::max(query.prefix, query.after.empty() ? "" : KeyAfter(query.after));
  const auto collect = [&](std::string_view key, Count count) {
    if (entries.size() == query.limit || !key.starts_with(query.prefix)) return false;
    entries.push_back({std::string(key), count});
    return true;
  };
  const std::string set_key = SetKey(set);
  {
    const absl::ReaderMutexLock lock(sets_.mutex());
    const Pin& resident = sets_.Find(set_key);
    if (resident) resident->counters.Scan(from, collect);
    if (resident || set.period.empty()) return entries;
  }
  TALLY_RETURN_IF_ERROR(StoredSet(database_, set_key).Scan(from, collect));
  return entries;
}

}  // namespace tally::embedded
