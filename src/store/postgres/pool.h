// Keeps connections between uses: at most one for each thread that has been inside the store at
// once. Safe from any thread.
#pragma once

#include <atomic>
#include <chrono>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "store/metric.h"
#include "store/postgres/connection.h"

namespace tally::postgres {

class Pool {
 public:
  explicit Pool(std::string url) : url_(std::move(url)) {}

  // Makes the first connection. Unlike later failures, which any caller may get to see, this one
  // names the host and role.
  absl::Status Connect();

  // Null if none is idle.
  std::unique_ptr<Connection> TakeIdle();
  absl::StatusOr<std::unique_ptr<Connection>> TakeNew();
  // One that has failed is closed, and if it was lost, so are the idle ones.
  void Return(std::unique_ptr<Connection> connection);

  // A failure ends the waits under way, and stands until it is replaced by success.
  void SetReachable(absl::Status status);
  // Waits end once the grace is over, for good.
  void Stop(absl::Duration grace);
  // Whether there is any point in asking the database.
  [[nodiscard]] absl::Status Usable() const;

  void CountRoundTrip() { ++round_trips_; }
  [[nodiscard]] std::vector<Metric> Metrics() const;

 private:
  absl::StatusOr<std::unique_ptr<Connection>> Open();

  const std::string url_;
  std::atomic<std::int64_t> opened_ = 0;
  std::atomic<std::int64_t> round_trips_ = 0;

  mutable std::mutex mutex_;
  std::vector<std::unique_ptr<Connection>> idle_;
  absl::Status reachable_;
  absl::Status last_logged_;
  std::chrono::steady_clock::time_point stop_at_ = std::chrono::steady_clock::time_point::max();
};

}  // namespace tally::postgres
