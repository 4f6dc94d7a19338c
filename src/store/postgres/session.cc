#include "store/postgres/session.h"

#include "core/error.h"

namespace tally::postgres {
namespace {

// The database gets this long to report its own timeout, which says more than silence does.
constexpr absl::Duration kReportingTime = absl::Milliseconds(500);
constexpr std::size_t kRowsPerSecondAtWorst = 2000;

// Every statement of ours is written for one plan: nested loops over an index that gives its ORDER
// BY. Statistics would mislead, since a set goes from empty to millions between two ANALYZEs.
constexpr const char* kSettings = R"(
  SELECT set_config('statement_timeout', $1::text, true), set_config('lock_timeout', '0', true),
         set_config('idle_in_transaction_session_timeout', $2::text, true),
         set_config('synchronous_commit', CASE current_setting('synchronous_commit')
                      WHEN 'remote_apply' THEN 'remote_apply' ELSE 'on' END, true),
         set_config('plan_cache_mode', 'force_generic_plan', true),
         set_config('enable_seqscan', 'off', true), set_config('enable_bitmapscan', 'off', true),
         set_config('enable_hashjoin', 'off', true), set_config('enable_mergejoin', 'off', true),
         set_config('enable_sort', 'off', true), set_config('jit', 'off', true),
         set_config('max_parallel_workers_per_gather', '0', true))";

}  // namespace

absl::Duration TimeoutFor(std::size_t rows) {
  return kUsualTimeout + absl::Seconds(rows / kRowsPerSecondAtWorst);
}

Session::~Session() {
  if (connection_ == nullptr) return;
  if (RoundTrip({{"ROLLBACK"}}, kUsualTimeout).ok()) pool_.Return(std::move(connection_));
}

absl::Status Session::Run(Script script, absl::Duration timeout) {
  TALLY_RETURN_IF_ERROR(status_);
  if (timeout != timeout_) {
    timeout_ = timeout;
    const absl::Duration pause = access_ == Access::kSnapshot ? absl::Minutes(10) : 2 * timeout;
    script.insert(
        script.begin(),
        {kSettings, {absl::ToInt64Milliseconds(timeout), absl::ToInt64Milliseconds(pause)}});
  }
  if (connection_ == nullptr) {
    script.insert(script.begin(),
                  {access_ == Access::kWrite ? "BEGIN ISOLATION LEVEL READ COMMITTED"
                                             : "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"});
  }
  return status_ = Exchange(script, timeout);
}

absl::Status Session::Finish(Script script, absl::Duration timeout) {
  script.push_back({"COMMIT"});
  TALLY_RETURN_IF_ERROR(Run(std::move(script), timeout));
  const bool unreplicated = connection_->unreplicated();
  pool_.Return(std::move(connection_));
  timeout_ = absl::ZeroDuration();
  if (unreplicated) return Error(ErrorCode::kUnavailable, "no standby confirmed the commit");
  return absl::OkStatus();
}

absl::Status Session::Exchange(const Script& script, absl::Duration timeout) {
  if (connection_ != nullptr) return RoundTrip(script, timeout);
  TALLY_RETURN_IF_ERROR(pool_.Usable());
  connection_ = pool_.TakeIdle();
  if (connection_ != nullptr) {
    absl::Status status = RoundTrip(script, timeout);
    if (failure_ != Failure::kBroken) return status;
  }
  TALLY_ASSIGN_OR_RETURN(connection_, pool_.TakeNew());
  return RoundTrip(script, timeout);
}

absl::Status Session::RoundTrip(const Script& script, absl::Duration timeout) {
  pool_.CountRoundTrip();
  absl::Status status = connection_->Run(script, timeout + kReportingTime);
  failure_ = connection_->failure();
  if (!status.ok()) pool_.Return(std::move(connection_));
  return status;
}

}  // namespace tally::postgres
