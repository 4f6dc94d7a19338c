// A batch in two round trips: lock its boards and read, then write and commit.
//
// Servers take turns at a board, so nothing that was read can change before the commit. The locks
// also settle a commit whose reply was lost: whoever holds them next knows that the transaction has
// ended, and the writer's row, which the batch updated, says how.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <span>

#include "core/environment.h"
#include "store/postgres/changes.h"
#include "store/postgres/pool.h"
#include "store/store.h"

namespace tally::postgres {

// What outlasts one server's transactions. Only their thread calls the methods that change it.
class Writer {
 public:
  explicit Writer(Environment environment);

  BatchId Next();
  // The last batch may yet commit. Going on under a new id keeps each id's commits in order.
  void Abandon();
  // How a commit ended, if that is known.
  void NoteOutcome(absl::Status status);

  [[nodiscard]] std::int64_t id() const { return id_; }
  // Fails for a while after a refused commit, as on a full disk. Only another commit could show
  // that the cause has gone, and an unready server may not be sent one.
  [[nodiscard]] absl::Status Health() const;

 private:
  const Environment environment_;
  std::atomic<std::int64_t> id_;
  std::int64_t sequence_ = 0;

  mutable std::mutex mutex_;
  absl::Status last_outcome_;
  absl::Time last_outcome_at_;
};

// If `writable` is a failure, the transaction fails with it and leaves the database alone.
std::unique_ptr<Transaction> BeginTransaction(Pool& pool, Writer& writer,
                                              std::span<const Claim> claims, absl::Status writable);

}  // namespace tally::postgres
