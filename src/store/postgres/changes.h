// How servers learn of each other's batches. Each commit adds to a short log, which those with
// subscribers poll: LISTEN would not pass through a pooler, and NOTIFY serialises all commits.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <chrono>
#include <optional>

#include "store/postgres/pool.h"
#include "store/store.h"

namespace tally::postgres {

// How long after their last write the rows of tally.changes and tally.writers stay.
inline constexpr absl::Duration kChangesKept = absl::Seconds(30);
inline constexpr absl::Duration kWritersKept = absl::Hours(24);

// One writer's batches commit in the order of their sequence numbers.
struct BatchId {
  std::int64_t writer = 0;
  std::int64_t sequence = 0;
};

// Notes the batch in its writer's row and in the log.
Statement RecordBatch(BatchId id, const Batch& batch);

// For one thread.
class ChangeReader {
 public:
  explicit ChangeReader(Pool& pool) : pool_(pool) {}

  // As Store::Changes.
  absl::StatusOr<std::vector<Change>> Read(std::int64_t own_writer);

 private:
  absl::StatusOr<std::vector<Change>> ReadLog(std::int64_t own_writer);
  absl::StatusOr<std::vector<Change>> StartOver();

  Pool& pool_;
  std::optional<std::chrono::steady_clock::time_point> read_at_;
  absl::flat_hash_map<std::int64_t, std::int64_t> sequences_;  // The last seen of each writer.
  absl::flat_hash_set<std::string>
      boards_;  // Any of these may be deleted while we are not looking.
};

}  // namespace tally::postgres
