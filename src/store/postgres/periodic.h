// Runs a step on a thread of its own until it is destroyed.
#pragma once

#include <absl/synchronization/notification.h>
#include <absl/time/time.h>

#include <functional>
#include <thread>

namespace tally::postgres {

class Periodic {
 public:
  // Each step returns the pause before the next one.
  Periodic(absl::Duration first_pause, std::function<absl::Duration()> step)
      : thread_([this, first_pause, step = std::move(step)] {
          absl::Duration pause = first_pause;
          while (!stopped_.WaitForNotificationWithTimeout(pause)) pause = step();
        }) {}
  // Waits for the step under way.
  ~Periodic() { stopped_.Notify(); }

 private:
  absl::Notification stopped_;
  std::jthread thread_;
};

}  // namespace tally::postgres
