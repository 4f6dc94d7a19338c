// Watches the database over a connection of its own. While the database is away, it makes the pool
// fail calls at once instead of letting each time out. It also ends the transaction of any server
// that has stalled while others wait for its boards.
#pragma once

#include <mutex>
#include <string>

#include "store/postgres/periodic.h"
#include "store/postgres/pool.h"

namespace tally::postgres {

class Monitor {
 public:
  Monitor(std::string url, Pool& watched);
  ~Monitor();

  // Whether the database is there, and in a state to commit.
  [[nodiscard]] absl::Status Health() const;

 private:
  absl::Duration Step();
  void EndStalledTransactions();

  Pool own_;
  Pool& watched_;
  mutable std::mutex mutex_;
  absl::Status health_;
  Periodic thread_;
};

}  // namespace tally::postgres
