#include "store/embedded/resident_sets.h"

#include <utility>

#include "store/embedded/keys.h"
#include "store/embedded/stored_set.h"

namespace tally::embedded {

const Pin& ResidentSets::Find(std::string_view set_key) const {
  const auto found = sets_.find(set_key);
  return found == sets_.end() ? none_ : *found;
}

std::vector<std::string> ResidentSets::PeriodsOf(std::string_view life) const {
  std::vector<std::string> periods;
  for (auto key = ordered_keys_.lower_bound(life);
       key != ordered_keys_.end() && key->starts_with(life); ++key) {
    periods.emplace_back(PeriodIn(*key));
  }
  return periods;
}

absl::StatusOr<Pin> ResidentSets::Load(std::string_view set_key, bool even_if_empty) {
  const std::scoped_lock only_load(load_mutex_);
  {
    const absl::MutexLock lock(&mutex_);
    if (const Pin& present = Find(set_key)) return present;
    loading_ = set_key;
  }
  const absl::StatusOr<Summary> header = ReadHeader(database_, set_key);
  auto set = std::make_shared<Resident>(set_key, header.value_or(Summary{}).size);
  set->counters.PauseRanking();
  absl::Status status = header.status();
  status.Update(StoredSet(database_, set_key).Scan("", [&](std::string_view key, Count count) {
    set->counters.Write(key, count);
    return true;
  }));
  if (!recovering_) set->counters.ResumeRanking();

  const absl::MutexLock lock(&mutex_);
  for (const auto& [key, count] : std::exchange(missed_, {})) set->counters.Write(key, count);
  set->counters.Settle();
  loading_.clear();
  TALLY_RETURN_IF_ERROR(status);
  // A commit that found the set empty may have started it afresh.
  if (const Pin& present = Find(set_key)) return present;
  if (set->counters.summary().size == 0 && !even_if_empty) return none_;
  Admit(set);
  return set;
}

void ResidentSets::Apply(const JournalRecord& record, std::size_t record_bytes,
                         std::span<const Pin> sets, std::span<const LateWrites> late) {
  absl::InlinedVector<ranked::RankedSet*, 8> counters;
  for (const Pin& set : sets) counters.push_back(&set->counters);
  const absl::MutexLock lock(&mutex_);
  position_ = position_.After(record, record_bytes);
  ranked::RankedSet::Write({counters.data(), counters.size()}, record.counters);
  for (const Pin& set : sets) {
    set->idle_rounds.store(0, std::memory_order_relaxed);
    if (std::exchange(set->changed_at, position_.sequence) == 0) Admit(set);
  }
  for (const LateWrites& writes_to_set : late) ApplyLate(writes_to_set);
  for (const std::string_view life : record.retired) {
    for (const std::string& period : PeriodsOf(life)) Drop(std::string(life) + period + '\0');
  }
}

// The set may have come into memory since the batch was planned, with or without these writes.
void ResidentSets::ApplyLate(const LateWrites& late) {
  if (const Pin& set = Find(late.set_key)) {
    for (const CounterWrite& write : late.counters) set->counters.Write(write.key, write.count);
    set->counters.Settle();
  } else if (late.set_key == loading_) {
    for (const CounterWrite& write : late.counters) missed_.emplace_back(write.key, write.count);
  }
}

void ResidentSets::Evict(std::string_view set_key, std::uint64_t checkpoint) {
  const std::scoped_lock no_load(load_mutex_);
  const absl::MutexLock lock(&mutex_);
  const Pin& set = Find(set_key);
  if (set.use_count() == 1 && set->changed_at <= checkpoint) Drop(set_key);
}

std::vector<Pin> ResidentSets::TakeDropped() {
  const absl::MutexLock lock(&mutex_);
  return std::exchange(dropped_, {});
}

void ResidentSets::BeginRecovery(std::uint64_t checkpoint) {
  position_.sequence = checkpoint;
  recovering_ = true;
}

void ResidentSets::EndRecovery() {
  recovering_ = false;
  for (const Pin& set : sets_) set->counters.ResumeRanking();
}

void ResidentSets::Admit(const Pin& set) {
  if (sets_.insert(set).second) ordered_keys_.insert(set->key());
}

void ResidentSets::Drop(std::string_view set_key) {
  const auto found = sets_.find(set_key);
  ordered_keys_.erase(set_key);
  dropped_.push_back(*found);
  sets_.erase(found);
}

}  // namespace tally::embedded
