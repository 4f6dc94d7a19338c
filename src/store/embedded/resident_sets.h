// The sets that are in memory: every all-time set, the calendar sets of the present, and the old
// ones that are in use. Any other set is whole on disk, and is read and changed there.
#pragma once

#include <absl/container/btree_set.h>
#include <absl/container/flat_hash_set.h>
#include <absl/container/inlined_vector.h>
#include <absl/synchronization/mutex.h>

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/string_map.h"
#include "store/embedded/database.h"
#include "store/embedded/journal.h"
#include "store/ranked/ranked_set.h"

namespace tally::embedded {

struct Resident {
  Resident(std::string_view set_key, std::size_t expected_size)
      : key_bytes(set_key.begin(), set_key.end()), counters(expected_size) {}

  [[nodiscard]] std::string_view key() const { return {key_bytes.data(), key_bytes.size()}; }

  // Inline, since a batch over many small boards spends its time in cache misses.
  const absl::InlinedVector<char, 48> key_bytes;
  std::uint64_t changed_at = 0;  // The last journal record that named it.
  // Rounds of upkeep since it was last written or ranked.
  std::atomic<std::uint32_t> idle_rounds = 0;
  ranked::RankedSet counters;
};

// A set stays in memory for as long as anyone holds one of these.
using Pin = std::shared_ptr<Resident>;

// Hashes and compares pins, and the keys that they are looked up by.
struct BySetKey {
  using is_transparent = void;
  static std::string_view KeyOf(std::string_view key) { return key; }
  static std::string_view KeyOf(const Pin& set) { return set->key(); }
  std::size_t operator()(const auto& set) const { return StringHash{}(KeyOf(set)); }
  bool operator()(const auto& a, const auto& b) const { return KeyOf(a) == KeyOf(b); }
};
using PinSet = absl::flat_hash_set<Pin, BySetKey, BySetKey>;

// A batch's changes, in ascending order of key, to a set that it found on disk only.
struct LateWrites {
  std::string set_key;
  std::vector<CounterWrite> counters;
};

// One lock guards all the sets, so readers see a batch whole. Nobody holds it while using the disk.
class ResidentSets {
 public:
  explicit ResidentSets(const Database& database) : database_(database) {}

  // Hold it, as a reader, to call the methods below and to look into a Resident.
  [[nodiscard]] absl::Mutex* mutex() const { return &mutex_; }
  // Null if the set is not in memory.
  [[nodiscard]] const Pin& Find(std::string_view set_key) const;
  [[nodiscard]] const PinSet& all() const { return sets_; }
  [[nodiscard]] std::vector<std::string> PeriodsOf(std::string_view life) const;
  [[nodiscard]] JournalPosition position() const { return position_; }

  // The rest take the lock themselves.

  // Brings a set into memory, while commits go on. Null if it is empty, unless `even_if_empty`.
  absl::StatusOr<Pin> Load(std::string_view set_key, bool even_if_empty = false);
  // Shows a record that is durable. `sets` are those that it names, and may be new.
  void Apply(const JournalRecord& record, std::size_t record_bytes, std::span<const Pin> sets,
             std::span<const LateWrites> late = {});
  // Drops a set from memory, unless it is pinned or has changed since this checkpoint.
  void Evict(std::string_view set_key, std::uint64_t checkpoint);
  // The sets that were dropped, for a thread that has the time to free them.
  std::vector<Pin> TakeDropped();
  // Start-up loads sets and applies the records after a checkpoint between these two, on one
  // thread.
  void BeginRecovery(std::uint64_t checkpoint);
  void EndRecovery();

 private:
  void Admit(const Pin& set);
  void Drop(std::string_view set_key);
  void ApplyLate(const LateWrites& late);

  const Database& database_;
  const Pin none_;
  std::mutex load_mutex_;  // One load at a time, and no eviction during it. Comes before `mutex_`.
  mutable absl::Mutex mutex_;
  PinSet sets_;
  absl::btree_set<std::string_view> ordered_keys_;  // Of `sets_`.
  JournalPosition position_;
  bool recovering_ = false;
  std::vector<Pin> dropped_;
  // The set that is being loaded, and what was written to its pages meanwhile.
  std::string loading_;
  std::vector<std::pair<std::string, std::optional<Count>>> missed_;
};

}  // namespace tally::embedded
