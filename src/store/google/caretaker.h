// Sees that what commits leave owing gets done: roll-ups, recounts, and reclaiming retired
// generations and expired marks. Once a minute it looks for what other servers have left.
#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "store/google/agenda.h"
#include "store/google/chores.h"
#include "store/google/ledger.h"
#include "store/google/turns.h"
#include "store/google_api/cloud_tasks.h"

namespace tally::google {

// Safe from any thread.
class Caretaker {
 public:
  // `tasks` is null if this process's own timers schedule the roll-ups. All must outlive it.
  Caretaker(const Context& context, const RestClient& client, Turns& turns, CloudTasks* tasks);
  // Rolls up what is still owing, as far as the client allows.
  ~Caretaker();

  // A commit has left the board's head like this, or may yet. With Cloud Tasks, the task exists
  // when this returns, for the host may pause as soon as the replies have left.
  void Tend(const Head& head);
  void SweepLater(const MarkName& expiring);

  // Does what a task's body names.
  absl::Status RunTask(std::string_view body);

  // For a recount.
  [[nodiscard]] Pace pace() const;
  [[nodiscard]] std::int64_t roll_ups() const { return roll_ups_; }

 private:
  // Boards on the same documents are rolled up together.
  struct Group {
    std::set<std::string> boards;
    int failures = 0;
  };

  std::optional<absl::Duration> Recover();
  void RollUpLater(const std::string& group, const std::string& board, absl::Duration delay);
  std::optional<absl::Duration> RollUpGroup(const std::string& group);
  void DoChoresLater(const std::string& board);
  absl::Status ScheduleTask(const std::string& board, absl::Duration delay);
  // Logs a failure that will not pass by itself, and gives how long to wait.
  absl::Duration BackOffAfter(const absl::Status& failure, int failures);

  const Context& context_;
  const RestClient& client_;
  Turns& turns_;
  CloudTasks* const tasks_;
  std::atomic<std::int64_t> roll_ups_ = 0;
  absl::Time tasks_retry_ = absl::InfinitePast();  // For the committing thread only.

  std::mutex mutex_;
  std::map<std::string, Group> groups_;
  std::map<std::string, absl::Time> scheduled_;  // Each board's latest task that is still to run.
  absl::Time next_warning_ = absl::InfinitePast();

  // Apart, so that no long chore holds up a roll-up.
  Agenda roll_up_agenda_{8};
  Agenda chore_agenda_{2};
};

}  // namespace tally::google
