// The store's background work, in rounds: checkpoints, moving calendar sets into and out of memory,
// and deleting retired generations.
#pragma once

#include <absl/functional/function_ref.h>

#include <atomic>
#include <mutex>
#include <stop_token>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "core/environment.h"
#include "core/string_map.h"
#include "store/embedded/database.h"
#include "store/embedded/resident_sets.h"
#include "store/embedded/tuning.h"
#include "store/metric.h"

namespace tally::embedded {

// Safe on any thread.
class Upkeep {
 public:
  Upkeep(Database& database, ResidentSets& sets, Environment environment, const Tuning& tuning)
      : database_(database), sets_(sets), environment_(std::move(environment)), tuning_(tuning) {}

  // Once the sets are recovered, from the checkpoint at this sequence.
  void Start(std::uint64_t checkpoint);

  void NoteLateWrites(std::string_view set_key, std::size_t counters);
  void NoteRetirement() { retirements_ = true; }

  absl::Status RunRound(const std::stop_token& stop = {});
  // Makes the journal short, if the disk allows, and keeps its records in place during `read`.
  absl::Status WithShortJournal(absl::FunctionRef<absl::Status()> read);

  // As of the last round.
  [[nodiscard]] std::vector<Metric> Metrics() const;

 private:
  struct Survey {
    JournalPosition position;
    std::size_t sets = 0;
    std::int64_t counters = 0;
    std::int64_t changed_counters = 0;  // In the sets that the next checkpoint will write.
    std::vector<std::string> unwanted;  // Old periods that should leave memory.
    std::int64_t changed_unwanted_counters = 0;
  };

  Survey TakeSurvey() const;
  [[nodiscard]] bool CheckpointIsDue(const Survey& survey) const;
  absl::Status Checkpoint(const std::stop_token& stop);
  absl::Status LoadBusySets();
  void Publish(const Survey& survey);

  Database& database_;
  ResidentSets& sets_;
  const Environment environment_;
  const Tuning tuning_;

  std::mutex round_mutex_;
  JournalPosition checkpoint_;
  std::uint64_t checkpoints_ = 0;
  std::uint64_t failed_rounds_ = 0;

  mutable std::mutex notes_mutex_;
  StringMap<std::size_t> late_writes_;  // Since the last round, by set.
  std::vector<Metric> metrics_;
  std::atomic<bool> retirements_ = true;

  std::jthread thread_;
};

}  // namespace tally::embedded
