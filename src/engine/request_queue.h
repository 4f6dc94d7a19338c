// Requests waiting for one of the engine's threads, bounded by their operations.
#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <span>
#include <vector>

#include "core/request.h"

namespace tally {

class RequestQueue {
 public:
  explicit RequestQueue(std::size_t max_operations) : max_operations_(max_operations) {}

  // Gives back those that it has no room for: all, once closed.
  [[nodiscard]] std::vector<Request*> Push(std::span<Request* const> requests);
  // Waits for at least one request, and takes no more once it has this many operations. Empty once
  // closed.
  std::vector<Request*> Pop(std::size_t enough_operations);
  // Gives back what was waiting.
  [[nodiscard]] std::vector<Request*> Close();

  [[nodiscard]] std::size_t operations() const;

 private:
  const std::size_t max_operations_;
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Request*> waiting_;
  std::size_t operations_ = 0;
  bool closed_ = false;
};

}  // namespace tally
