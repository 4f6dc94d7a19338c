// Lets one server's batches and roll-ups take turns on a board, so that they do not fail each
// other's preconditions. Only speed and cost depend on it, so a wait ends after a moment.
#pragma once

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <list>
#include <mutex>
#include <string>
#include <vector>

namespace tally::google {

class Turns {
 public:
  // Holds the boards for as long as it lives. Those who ask first are served first.
  class Turn {
   public:
    Turn(Turns& turns, std::vector<std::string> boards) : turns_(turns) {
      std::unique_lock lock(turns_.mutex_);
      place_ = turns_.queue_.insert(turns_.queue_.end(), std::move(boards));
      overtakes_ = !turns_.left_.wait_for(lock, kLongestWait, [this] {
        return std::none_of(turns_.queue_.begin(), place_, [this](const auto& earlier) {
          return std::ranges::find_first_of(earlier, *place_) != earlier.end();
        });
      });
    }

    ~Turn() {
      const std::lock_guard lock(turns_.mutex_);
      turns_.queue_.erase(place_);
      turns_.left_.notify_all();
    }

    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;

    // Whether the wait ended with an earlier turn still under way.
    [[nodiscard]] bool overtakes() const { return overtakes_; }

   private:
    Turns& turns_;
    std::list<std::vector<std::string>>::iterator place_;
    bool overtakes_ = false;
  };

 private:
  static constexpr std::chrono::milliseconds kLongestWait{500};

  std::mutex mutex_;
  std::condition_variable left_;
  std::list<std::vector<std::string>> queue_;
};

}  // namespace tally::google
