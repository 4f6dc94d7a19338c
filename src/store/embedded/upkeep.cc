#include "store/embedded/upkeep.h"

#include <condition_variable>
#include <utility>

#include "store/embedded/checkpoint.h"
#include "store/embedded/current_periods.h"
#include "store/embedded/keys.h"
#include "store/embedded/retirements.h"
#include "store/embedded/stored_set.h"

namespace tally::embedded {
namespace {

// Replaying one journal entry costs about as much as writing this many counters to pages.
constexpr std::int64_t kPagedCountersPerEntry = 4;
// A write to a page costs about as much as loading this many counters.
constexpr std::int64_t kLoadedCountersPerLateWrite = 200;
constexpr std::size_t kLeastLateWritesToLoad = 64;
constexpr std::uint32_t kIdleRoundsWhenCrowded = 4;
// The memory that an empty set takes, in counters.
constexpr std::int64_t kSetOverheadCounters = 64;

}  // namespace

void Upkeep::Start(std::uint64_t checkpoint) {
  checkpoint_.sequence = checkpoint;
  Publish(TakeSurvey());
  if (!tuning_.round_interval) return;
  thread_ = std::jthread([this](const std::stop_token& stop) {
    std::mutex mutex;
    std::condition_variable_any never;
    std::unique_lock lock(mutex);
    while (!never.wait_for(lock, stop, *tuning_.round_interval,
                           [&] { return stop.stop_requested(); })) {
      // A failure to write shows in the store's health, and any other in a metric.
      RunRound(stop).IgnoreError();
    }
  });
}

void Upkeep::NoteLateWrites(std::string_view set_key, std::size_t counters) {
  const std::scoped_lock lock(notes_mutex_);
  late_writes_[std::string(set_key)] += counters;
}

absl::Status Upkeep::RunRound(const std::stop_token& stop) {
  const std::scoped_lock lock(round_mutex_);
  absl::Status status = LoadBusySets();
  const Survey survey = TakeSurvey();
  if (CheckpointIsDue(survey)) status.Update(Checkpoint(stop));
  for (const std::string& set_key : survey.unwanted) sets_.Evict(set_key, checkpoint_.sequence);
  sets_.TakeDropped();
  if (retirements_.exchange(false)) status.Update(SweepRetirements(database_, stop));
  if (!status.ok()) ++failed_rounds_;
  Publish(survey);
  return status;
}

absl::Status Upkeep::WithShortJournal(absl::FunctionRef<absl::Status()> read) {
  const std::scoped_lock lock(round_mutex_);
  // A backup matters most when the disk has begun to fail.
  Checkpoint({}).IgnoreError();
  return read();
}

Upkeep::Survey Upkeep::TakeSurvey() const {
  const CurrentPeriods current(environment_.now());
  Survey survey;
  std::vector<const Resident*> old;
  std::int64_t old_counters = 0;
  const absl::ReaderMutexLock lock(sets_.mutex());
  survey.position = sets_.position();
  survey.sets = sets_.all().size();
  for (const Pin& set : sets_.all()) {
    const std::int64_t size = set->counters.summary().size;
    survey.counters += size;
    if (set->changed_at > checkpoint_.sequence) survey.changed_counters += size;
    if (current.Has(PeriodIn(set->key()))) continue;
    set->idle_rounds.fetch_add(1, std::memory_order_relaxed);
    old.push_back(set.get());
    old_counters += size + kSetOverheadCounters;
  }
  const std::uint32_t patience = old_counters > tuning_.old_counters
                                     ? std::min(kIdleRoundsWhenCrowded, tuning_.idle_rounds)
                                     : tuning_.idle_rounds;
  for (const Resident* set : old) {
    if (set->idle_rounds <= patience) continue;
    survey.unwanted.emplace_back(set->key());
    if (set->changed_at <= checkpoint_.sequence) continue;
    survey.changed_unwanted_counters += set->counters.summary().size + kSetOverheadCounters;
  }
  return survey;
}

// A checkpoint writes each changed set whole, so it waits until it saves enough to pay for that: in
// the time of a restart, or in memory. Its cost for each increment is then constant.
bool Upkeep::CheckpointIsDue(const Survey& survey) const {
  const auto entries = static_cast<std::int64_t>(survey.position.counters - checkpoint_.counters);
  const bool long_journal = survey.position.bytes - checkpoint_.bytes >= tuning_.checkpoint_bytes;
  const std::int64_t saved = survey.changed_unwanted_counters + (long_journal ? entries : 0);
  return saved > 0 && saved * kPagedCountersPerEntry >= survey.changed_counters;
}

absl::Status Upkeep::Checkpoint(const std::stop_token& stop) {
  TALLY_RETURN_IF_ERROR(database_.Health());
  const std::uint64_t before = checkpoint_.sequence;
  TALLY_ASSIGN_OR_RETURN(checkpoint_, WriteCheckpoint(database_, sets_, checkpoint_,
                                                      tuning_.checkpoint_step_bytes, stop));
  if (checkpoint_.sequence != before) ++checkpoints_;
  return absl::OkStatus();
}

absl::Status Upkeep::LoadBusySets() {
  StringMap<std::size_t> late_writes;
  {
    const std::scoped_lock lock(notes_mutex_);
    late_writes.swap(late_writes_);
  }
  const CurrentPeriods current(environment_.now());
  for (const auto& [set_key, writes] : late_writes) {
    TALLY_ASSIGN_OR_RETURN(const Summary summary, ReadHeader(database_, set_key));
    const bool busy = writes >= kLeastLateWritesToLoad &&
                      std::cmp_greater_equal(writes, summary.size / kLoadedCountersPerLateWrite);
    if (busy || current.Has(PeriodIn(set_key))) TALLY_RETURN_IF_ERROR(sets_.Load(set_key).status());
  }
  return absl::OkStatus();
}

void Upkeep::Publish(const Survey& survey) {
  const auto metric = [](std::string_view name, const char* help, auto value) {
    return Metric{fmt::format("tally_embedded_{}", name), help, static_cast<double>(value)};
  };
  std::vector<Metric> metrics = {
      metric("sets", "Ranked sets in memory.", survey.sets),
      metric("counters", "Counters in memory, over all sets.", survey.counters),
      metric("journal_bytes", "Bytes of journal that a restart would replay.",
             survey.position.bytes - std::min(checkpoint_.bytes, survey.position.bytes)),
      metric("table_bytes", "Bytes in the database's table files.", database_.TableBytes()),
      metric("checkpoints_total", "Checkpoints completed.", checkpoints_),
      metric("upkeep_failures_total", "Rounds of background work that failed.", failed_rounds_),
  };
  const std::scoped_lock lock(notes_mutex_);
  metrics_ = std::move(metrics);
}

std::vector<Metric> Upkeep::Metrics() const {
  const std::scoped_lock lock(notes_mutex_);
  return metrics_;
}

}  // namespace tally::embedded
