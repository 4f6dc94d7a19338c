// One database transaction on a pooled connection. All its settings end with it, so it behaves the
// same behind a pooler and whatever the database's defaults are.
#pragma once

#include <memory>

#include "store/postgres/pool.h"

namespace tally::postgres {

inline constexpr absl::Duration kUsualTimeout = absl::Seconds(5);
// For the statements whose work grows with the data: deep ranks and migrations.
inline constexpr absl::Duration kLongTimeout = absl::Seconds(30);

// The usual timeout, and more for a large batch.
absl::Duration TimeoutFor(std::size_t rows);

enum class Access : std::uint8_t {
  kRead,      // Every statement sees the same moment.
  kSnapshot,  // Likewise, with long pauses between statements.
  kWrite,     // Each statement sees all that was committed before it. Commits durably.
};

class Session {
 public:
  Session(Pool& pool, Access access) : pool_(pool), access_(access) {}
  // Rolls back what was not finished.
  ~Session();
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;

  // One round trip. The first is repeated if an idle connection proves dead, so it must be safe to
  // repeat. After a failure, later calls fail likewise.
  absl::Status Run(Script script, absl::Duration timeout = kUsualTimeout);
  // Also commits.
  absl::Status Finish(Script script, absl::Duration timeout = kUsualTimeout);

  // Whether a failure is known to have left everything as it was.
  [[nodiscard]] bool refused() const { return failure_ == Failure::kRefused; }

 private:
  absl::Status Exchange(const Script& script, absl::Duration timeout);
  absl::Status RoundTrip(const Script& script, absl::Duration timeout);

  Pool& pool_;
  const Access access_;
  std::unique_ptr<Connection> connection_;  // Set while the transaction is open.
  absl::Duration timeout_;
  absl::Status status_;
  Failure failure_ = Failure::kNone;
};

}  // namespace tally::postgres
