// Finishes the jobs recorded on boards (see core/board.h), on a thread of its own. A job starts
// when this server records it, or uses a board on which another has left one. Safe from any thread.
#pragma once

#include <condition_variable>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "core/request.h"
#include "engine/catalog.h"

namespace tally {

class JobRunner {
 public:
  struct Hooks {
    std::function<void(Request&)> run;  // Through the engine, waiting for the answer.
    std::function<void(Request&)> answer;
  };

  JobRunner(Store& store, Catalog& catalog, const Environment& environment, Hooks hooks);
  // Answers all who wait. The engine must be refusing requests by then.
  ~JobRunner();

  void Notice(const Board& board);
  // If a committed request merges or erases, and that left a job, takes it and gives true. It is
  // answered once the job is done.
  bool Await(Request& request);

 private:
  void Work();
  absl::Status RunJobsOf(std::string_view name);
  absl::Status RunJob(const Board& board, const Job& job);
  absl::Status Run(std::vector<Operation> operations, Count* count = nullptr);
  void Answer(Request& request, const absl::Status& status);

  Store& store_;
  Catalog& catalog_;
  const Environment& environment_;
  const Hooks hooks_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::map<std::string, std::vector<Request*>, std::less<>> due_;  // Who waits, by board.
  absl::Time resting_until_ = absl::InfinitePast();                // After a failure.
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace tally
