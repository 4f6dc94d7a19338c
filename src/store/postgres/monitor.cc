#include "store/postgres/monitor.h"

#include <utility>

#include "core/error.h"
#include "store/postgres/log.h"
#include "store/postgres/schema.h"
#include "store/postgres/session.h"

namespace tally::postgres {
namespace {

constexpr absl::Duration kProbeTimeout = absl::Milliseconds(1500);
constexpr absl::Duration kPauseWhileHealthy = absl::Milliseconds(500);
constexpr absl::Duration kPauseWhileAway = absl::Milliseconds(200);

// Any role may see and end its own sessions.
constexpr const char* kProbe = R"(
  SELECT pg_is_in_recovery() OR current_setting('default_transaction_read_only')::boolean,
         bool_or(wait_event = 'SyncRep' AND state_change < now() - interval '3 seconds'),
         bool_or(wait_event = 'advisory')
  FROM pg_stat_activity WHERE usename = session_user AND datname = current_database())";

// No timeout of PostgreSQL's covers a client that stops halfway through sending or receiving.
constexpr const char* kEndStalled = R"(
  WITH locks AS MATERIALIZED (
    SELECT pid, database, objid, granted FROM pg_locks
    WHERE locktype = 'advisory' AND classid = $1 AND objsubid = 2)
  SELECT pg_terminate_backend(pid) FROM pg_stat_activity
  WHERE usename = session_user AND datname = current_database() AND wait_event_type = 'Client'
    AND state_change < now() - interval '1.5 seconds'
    AND pid IN (SELECT pid FROM locks WHERE granted AND (database, objid) IN
                  (SELECT database, objid FROM locks WHERE NOT granted)))";

struct Findings {
  absl::Status reachable;
  bool lacks_standby = false;
  bool has_waiters = false;
};

Findings Probe(Pool& pool) {
  Findings findings;
  const auto note = [&](const Row& row) {
    if (row.Number(0) != 0) {
      findings.reachable = Error(ErrorCode::kUnavailable, "PostgreSQL is read-only; try again");
    }
    findings.lacks_standby = row.Number(1) != 0;
    findings.has_waiters = row.Number(2) != 0;
  };
  findings.reachable.Update(
      Session(pool, Access::kRead)
          .Finish({{kProbe, {}, note}, CheckFormat(findings.reachable)}, kProbeTimeout));
  // The next probe connects afresh, which may find another primary.
  if (!findings.reachable.ok()) pool.TakeIdle();
  return findings;
}

}  // namespace

Monitor::Monitor(std::string url, Pool& watched)
    : own_(std::move(url)),
      watched_(watched),
      thread_(kPauseWhileHealthy, [this] { return Step(); }) {}

Monitor::~Monitor() { own_.Stop(absl::ZeroDuration()); }

absl::Status Monitor::Health() const {
  const std::scoped_lock lock(mutex_);
  return health_;
}

absl::Duration Monitor::Step() {
  Findings findings = Probe(own_);
  // One failure may be that of one connection.
  if (!findings.reachable.ok() && Health().ok()) findings = Probe(own_);
  if (!own_.Usable().ok()) return absl::InfiniteDuration();
  watched_.SetReachable(findings.reachable);
  if (findings.has_waiters) EndStalledTransactions();

  absl::Status health = findings.reachable;
  if (findings.lacks_standby) {
    health.Update(Error(ErrorCode::kUnavailable,
                        "PostgreSQL is waiting for a synchronous standby; try again"));
  }
  const std::scoped_lock lock(mutex_);
  if (std::exchange(health_, health).ok() != health.ok()) {
    if (health.ok()) {
      LogInfo("PostgreSQL is back; taking writes again");
    } else {
      LogWarning(fmt::format("not taking writes: {}", MessageOf(health)));
    }
  }
  return health.ok() ? kPauseWhileHealthy : kPauseWhileAway;
}

void Monitor::EndStalledTransactions() {
  const auto report = [](const Row&) {
    LogWarning("ended the transaction of a stalled server, which was holding up a board");
  };
  // If this fails, the holder's own timeouts remain.
  Session(own_, Access::kRead)
      .Finish({{kEndStalled, {kLockClass}, report}}, kProbeTimeout)
      .IgnoreError();
}

}  // namespace tally::postgres
