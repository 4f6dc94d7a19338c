// Runs named jobs at their times, on a few threads.
#pragma once

#include <absl/time/time.h>

#include <chrono>
#include <condition_variable>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

namespace tally::google {

// Safe from any thread, its own jobs included.
class Agenda {
 public:
  // Gives how long until it should run again, if at all.
  using Job = std::function<std::optional<absl::Duration>()>;

  explicit Agenda(int threads);
  ~Agenda() { Stop(); }

  // A name stands for one job, which never runs twice at once. Of two times, the earlier holds.
  void Add(const std::string& name, absl::Duration delay, Job job);
  // Waits for the jobs that are running, and runs no more. Not from a job.
  void Stop();

 private:
  using Clock = std::chrono::steady_clock;
  struct Item {
    Job job;
    std::optional<Clock::time_point> due;
    bool running = false;

    void RunWithin(absl::Duration delay);
  };

  void Work();

  std::mutex mutex_;
  std::condition_variable changed_;
  std::map<std::string, Item> items_;
  bool stopping_ = false;
  std::vector<std::jthread> threads_;
};

}  // namespace tally::google
