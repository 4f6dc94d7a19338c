#include "engine/request_queue.h"

namespace tally {

std::vector<Request*> RequestQueue::Push(std::span<Request* const> requests) {
  std::vector<Request*> refused;
  if (requests.empty()) return refused;
  {
    const std::lock_guard lock(mutex_);
    for (Request* request : requests) {
      if (closed_ || operations_ >= max_operations_) {
        refused.push_back(request);
      } else {
        waiting_.push_back(request);
        operations_ += request->operations.size();
      }
    }
  }
  changed_.notify_one();
  return refused;
}

std::vector<Request*> RequestQueue::Pop(std::size_t enough_operations) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return closed_ || !waiting_.empty(); });
  std::vector<Request*> taken;
  for (std::size_t operations = 0; !waiting_.empty() && operations < enough_operations;) {
    taken.push_back(waiting_.front());
    waiting_.pop_front();
    operations += taken.back()->operations.size();
    operations_ -= taken.back()->operations.size();
  }
  if (!waiting_.empty()) changed_.notify_one();
  return taken;
}

std::vector<Request*> RequestQueue::Close() {
  const std::lock_guard lock(mutex_);
  std::vector<Request*> left(waiting_.begin(), waiting_.end());
  waiting_.clear();
  operations_ = 0;
  closed_ = true;
  changed_.notify_all();
  return left;
}

std::size_t RequestQueue::operations() const {
  const std::lock_guard lock(mutex_);
  return operations_;
}

}  // namespace tally
