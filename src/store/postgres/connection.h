// One libpq connection, on which no wait is without a bound. For one thread at a time.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include <chrono>
#include <functional>
#include <memory>
#include <string>

#include "store/postgres/statement.h"

struct pg_conn;

namespace tally::postgres {

// Asked many times a second during a wait. A failure ends the wait, and is its result.
using KeepWaiting = std::function<absl::Status()>;

enum class Failure : std::uint8_t {
  kNone,
  kRefused,  // The database reported an error, and its transaction will never commit.
  kBroken,   // The connection ended.
  kUnclear,  // No answer came in time, or none that settles what happened.
};

class Connection {
 public:
  using Handle = std::unique_ptr<pg_conn, void (*)(pg_conn*)>;

  // A failure names the host and role, and never the password.
  static absl::StatusOr<std::unique_ptr<Connection>> Open(const std::string& url,
                                                          KeepWaiting keep_waiting);
  Connection(Handle handle, KeepWaiting keep_waiting);

  // One round trip. Rows are handed out only once every statement has succeeded. After a failure
  // the connection is of no further use.
  absl::Status Run(const Script& script, absl::Duration timeout);

  [[nodiscard]] Failure failure() const { return failure_; }
  // Whether the last Run's wait for a synchronous standby was cancelled. Its COMMIT then succeeds
  // with a mere warning, and a failover could still undo it.
  [[nodiscard]] bool unreplicated() const { return unreplicated_; }

 private:
  using Result = std::unique_ptr<pg_result, void (*)(pg_result*)>;

  // Appends one entry to `senders` for each result to expect: null for a preparation's.
  bool Send(const Statement& statement, std::vector<const Statement*>& senders);
  absl::StatusOr<Result> Receive();
  absl::Status Broken();

  Handle handle_;
  KeepWaiting keep_waiting_;
  std::chrono::steady_clock::time_point deadline_;
  Failure failure_ = Failure::kNone;
  bool unreplicated_ = false;
  // A pooler may hand each transaction to another backend, which lacks what we have prepared.
  bool has_own_backend_ = false;
  absl::flat_hash_map<const void*, std::string> prepared_;
};

}  // namespace tally::postgres
