#include "store/postgres/transaction.h"

#include <absl/time/clock.h>

#include "store/postgres/log.h"
#include "store/postgres/lookup.h"
#include "store/postgres/schema.h"
#include "store/postgres/session.h"
#include "store/postgres/writes.h"

namespace tally::postgres {
namespace {

constexpr absl::Duration kRefusalRemembered = absl::Seconds(10);

// Advisory locks need no row, so they also cover a board that does not exist yet. Boards share a
// fixed number of them, since the database's table of locks is small. One order means no deadlock.
constexpr const char* kLockBoards = R"(
  SELECT pg_advisory_xact_lock($1::integer, lock)
  FROM (SELECT DISTINCT hashtext(board) & ($2::integer - 1) AS lock FROM unnest($3) board
        ORDER BY 1) locks)";

// A write, so that its commit waits until all before it has reached the synchronous standbys.
constexpr const char* kFindLastBatch = R"(
  INSERT INTO tally.writers (id, sequence) VALUES ($1, 0)
  ON CONFLICT (id) DO UPDATE SET written_at = now() RETURNING sequence)";

class LockingTransaction final : public Transaction {
 public:
  LockingTransaction(Pool& pool, Writer& writer, std::span<const Claim> claims,
                     absl::Status writable)
      : pool_(pool),
        writer_(writer),
        claims_(claims.begin(), claims.end()),
        session_(pool, Access::kWrite),
        writable_(std::move(writable)) {}

  ~LockingTransaction() override {
    if (unsettled_) writer_.Abandon();
  }

  absl::Status Read(const Lookup& lookup) override {
    TALLY_RETURN_IF_ERROR(writable_);
    Script script;
    if (!std::exchange(locked_, true)) {
      script.push_back(Lock());
      script.push_back(CheckFormat(writable_));
    }
    AppendLookup(lookup, script);
    if (!script.empty()) writable_.Update(session_.Run(std::move(script), TimeoutFor(lookup)));
    return writable_;
  }

  CommitResult Commit(const Batch& batch) override {
    if (unsettled_) return Settle();
    if (absl::Status locked = Read({}); !locked.ok()) return {Outcome::kRejected, locked};
    id_ = writer_.Next();
    sent_at_ = absl::Now();
    Script script;
    AppendWrites(batch, script);
    script.push_back(RecordBatch(id_, batch));
    const absl::Status status =
        session_.Finish(std::move(script), TimeoutFor(batch.counters.size() + batch.marks.size()));
    unsettled_ = !status.ok() && !session_.refused();
    if (unsettled_) return {Outcome::kUnknown, status};
    writer_.NoteOutcome(status);
    return {status.ok() ? Outcome::kApplied : Outcome::kRejected, status};
  }

 private:
  [[nodiscard]] Statement Lock() const {
    Array boards(Type::kText);
    for (const Claim& claim : claims_) boards.Add(claim.board);
    return {kLockBoards, {kLockClass, kBoardLocks, boards.Take()}};
  }

  CommitResult Settle() {
    std::int64_t last = 0;
    const auto note = [&](const Row& row) { last = row.Number(0); };
    const absl::Status status =
        Session(pool_, Access::kWrite).Finish({Lock(), {kFindLastBatch, {id_.writer}, note}});
    if (!status.ok()) return {Outcome::kUnknown, status};
    // By now the writer's row may have been swept away, and its absence would prove nothing.
    if (absl::Now() - sent_at_ > kWritersKept / 2) {
      return {Outcome::kUnknown, Error(ErrorCode::kUnavailable, "this server was suspended")};
    }
    unsettled_ = false;
    return {last == id_.sequence ? Outcome::kApplied : Outcome::kConflict};
  }

  Pool& pool_;
  Writer& writer_;
  const std::vector<Claim> claims_;
  Session session_;
  absl::Status writable_;
  bool locked_ = false;
  bool unsettled_ = false;
  BatchId id_;
  absl::Time sent_at_;
};

}  // namespace

Writer::Writer(Environment environment) : environment_(std::move(environment)) { Abandon(); }

BatchId Writer::Next() { return {.writer = id_, .sequence = ++sequence_}; }

void Writer::Abandon() { id_ = static_cast<std::int64_t>(environment_.random()); }

void Writer::NoteOutcome(absl::Status status) {
  const std::scoped_lock lock(mutex_);
  if (!status.ok() && last_outcome_.ok()) LogWarning(MessageOf(status));
  last_outcome_ = std::move(status);
  last_outcome_at_ = environment_.now();
}

absl::Status Writer::Health() const {
  const std::scoped_lock lock(mutex_);
  const bool recent = absl::AbsDuration(environment_.now() - last_outcome_at_) < kRefusalRemembered;
  return recent ? last_outcome_ : absl::OkStatus();
}

std::unique_ptr<Transaction> BeginTransaction(Pool& pool, Writer& writer,
                                              std::span<const Claim> claims,
                                              absl::Status writable) {
  return std::make_unique<LockingTransaction>(pool, writer, claims, std::move(writable));
}

}  // namespace tally::postgres
