#include "store/postgres/pool.h"

#include <utility>

#include "core/error.h"
#include "store/postgres/log.h"

namespace tally::postgres {

absl::StatusOr<std::unique_ptr<Connection>> Pool::Open() {
  auto connection = Connection::Open(url_, [this] { return Usable(); });
  if (connection.ok()) ++opened_;
  return connection;
}

absl::Status Pool::Connect() {
  TALLY_ASSIGN_OR_RETURN(std::unique_ptr<Connection> connection, Open());
  Return(std::move(connection));
  return absl::OkStatus();
}

std::unique_ptr<Connection> Pool::TakeIdle() {
  const std::scoped_lock lock(mutex_);
  if (idle_.empty()) return nullptr;
  std::unique_ptr<Connection> connection = std::move(idle_.back());
  idle_.pop_back();
  return connection;
}

absl::StatusOr<std::unique_ptr<Connection>> Pool::TakeNew() {
  auto connection = Open();
  if (!connection.ok()) TALLY_RETURN_IF_ERROR(Usable());
  const std::scoped_lock lock(mutex_);
  const bool repeated = std::exchange(last_logged_, connection.status()) == connection.status();
  if (connection.ok()) return connection;
  if (!repeated) LogWarning(MessageOf(connection.status()));
  return Error(ErrorCode::kUnavailable,
               "cannot connect to PostgreSQL (the server's log says why); try again");
}

void Pool::Return(std::unique_ptr<Connection> connection) {
  const std::scoped_lock lock(mutex_);
  if (connection->failure() == Failure::kNone) {
    if (reachable_.ok()) idle_.push_back(std::move(connection));
  } else if (connection->failure() != Failure::kRefused) {
    idle_.clear();
  }
}

void Pool::SetReachable(absl::Status status) {
  const std::scoped_lock lock(mutex_);
  reachable_ = std::move(status);
  if (!reachable_.ok()) idle_.clear();
}

void Pool::Stop(absl::Duration grace) {
  const std::scoped_lock lock(mutex_);
  stop_at_ =
      std::min(stop_at_, std::chrono::steady_clock::now() + absl::ToChronoNanoseconds(grace));
}

absl::Status Pool::Usable() const {
  const std::scoped_lock lock(mutex_);
  if (std::chrono::steady_clock::now() >= stop_at_) {
    return Error(ErrorCode::kUnavailable, "this server is stopping; try another");
  }
  return reachable_;
}

std::vector<Metric> Pool::Metrics() const {
  return {{"tally_postgres_connections_opened_total", "Connections made to PostgreSQL.",
           static_cast<double>(opened_)},
          {"tally_postgres_round_trips_total", "Round trips to PostgreSQL for requests.",
           static_cast<double>(round_trips_)}};
}

}  // namespace tally::postgres
