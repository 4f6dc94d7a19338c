#include "store/postgres/sweep.h"

#include <chrono>

#include "store/postgres/changes.h"
#include "store/postgres/session.h"

namespace tally::postgres {
namespace {

constexpr std::int64_t kRowsPerStep = 2000;
constexpr absl::Duration kPauseWhenTidy = absl::Seconds(2);

// Each statement returns whether there may be more for it to do.

// By the slower of two clocks, so that one wrong clock cannot make ids count twice.
constexpr const char* kSweepExpired = R"(
  WITH gone AS (DELETE FROM tally.marks WHERE ctid = ANY (ARRAY(
    SELECT ctid FROM tally.marks
    WHERE expires_at > 0 AND expires_at < least($2, extract(epoch FROM now())::bigint)
    ORDER BY expires_at LIMIT $1 FOR UPDATE SKIP LOCKED)) RETURNING 1)
  SELECT count(*) = $1 FROM gone)";

constexpr const char* kSweepChanges = R"(
  WITH gone AS (DELETE FROM tally.changes WHERE ctid = ANY (ARRAY(
    SELECT ctid FROM tally.changes WHERE written_at < now() - $2 * interval '1 second'
    ORDER BY written_at LIMIT $1 FOR UPDATE SKIP LOCKED)) RETURNING 1)
  SELECT count(*) = $1 FROM gone)";

constexpr const char* kSweepWriters = R"(
  WITH gone AS (DELETE FROM tally.writers WHERE ctid = ANY (ARRAY(
    SELECT ctid FROM tally.writers WHERE written_at < now() - $2 * interval '1 second'
    LIMIT $1 FOR UPDATE SKIP LOCKED)) RETURNING 1)
  SELECT count(*) = $1 FROM gone)";

// These two go on from the last row deleted, since starting over would mean passing every dead
// entry of the index again.
constexpr const char* kSweepRetiredSet = R"(
  WITH job AS (SELECT ctid, * FROM tally.retired_sets LIMIT 1 FOR UPDATE SKIP LOCKED),
  gone AS (DELETE FROM tally.counters WHERE ctid = ANY (ARRAY(
    SELECT c.ctid FROM job, LATERAL (SELECT ctid FROM tally.counters
      WHERE set_id = job.id AND key > job.key ORDER BY key LIMIT $1) c)) RETURNING key),
  last AS (SELECT key FROM gone ORDER BY key OFFSET $1 - 1),
  advanced AS (UPDATE tally.retired_sets r SET key = last.key FROM last
               WHERE r.ctid = (SELECT ctid FROM job)),
  finished AS (DELETE FROM tally.retired_sets
               WHERE ctid = (SELECT ctid FROM job) AND NOT EXISTS (SELECT FROM last))
  SELECT true FROM job)";

constexpr const char* kSweepRetiredMarks = R"(
  WITH job AS (SELECT ctid, * FROM tally.retired_marks LIMIT 1 FOR UPDATE SKIP LOCKED),
  gone AS (DELETE FROM tally.marks WHERE ctid = ANY (ARRAY(
    SELECT m.ctid FROM job, LATERAL (SELECT ctid FROM tally.marks
      WHERE generation = job.generation AND kind = job.kind AND board = job.board
        AND (key, subject) > (job.key, job.subject) ORDER BY key, subject LIMIT $1) m))
    RETURNING key, subject),
  last AS (SELECT key, subject FROM gone ORDER BY key, subject OFFSET $1 - 1),
  advanced AS (UPDATE tally.retired_marks r SET key = last.key, subject = last.subject FROM last
               WHERE r.ctid = (SELECT ctid FROM job)),
  finished AS (DELETE FROM tally.retired_marks
               WHERE ctid = (SELECT ctid FROM job) AND NOT EXISTS (SELECT FROM last))
  SELECT true FROM job)";

}  // namespace

absl::Duration Sweep(Pool& pool, absl::Time now) {
  const auto start = std::chrono::steady_clock::now();
  bool more = false;
  const auto note = [&](const Row& row) { more = more || row.Number(0) != 0; };
  // Expiry comes last: it alone may lock rows that another server's step is about to wait for.
  const absl::Status status =
      Session(pool, Access::kWrite)
          .Finish({{kSweepRetiredSet, {kRowsPerStep}, note},
                   {kSweepRetiredMarks, {kRowsPerStep}, note},
                   {kSweepChanges, {kRowsPerStep, absl::ToInt64Seconds(kChangesKept)}, note},
                   {kSweepWriters, {kRowsPerStep, absl::ToInt64Seconds(kWritersKept)}, note},
                   {kSweepExpired, {kRowsPerStep, absl::ToUnixSeconds(now)}, note}},
                  kLongTimeout);
  if (!status.ok() || !more) return kPauseWhenTidy;
  // Leaves the database at least as much time as it took.
  return absl::FromChrono(std::chrono::steady_clock::now() - start);
}

}  // namespace tally::postgres
