#include "engine/change_feed.h"

#include <chrono>

namespace tally {

ChangeFeed::ChangeFeed(Store& store, Catalog& catalog) : store_(store), catalog_(catalog) {
  const absl::Duration interval = store.traits().change_interval;
  if (interval != absl::InfiniteDuration()) poller_ = std::thread([=, this] { Poll(interval); });
}

ChangeFeed::~ChangeFeed() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_one();
  if (poller_.joinable()) poller_.join();
}

void ChangeFeed::SetWatcher(Watcher* watcher) {
  const std::lock_guard lock(mutex_);
  watcher_ = watcher;
  changed_.notify_one();
}

void ChangeFeed::OnCommit(const Batch& batch) {
  const std::lock_guard lock(mutex_);
  if (watcher_ != nullptr) watcher_->OnCommit(batch);
}

void ChangeFeed::Poll(absl::Duration interval) {
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [this] { return stopping_ || watcher_ != nullptr; });
    if (stopping_) return;
    const auto next = std::chrono::steady_clock::now() + absl::ToChronoNanoseconds(interval);
    lock.unlock();
    // After a failure the store reports the same changes next time, and its health says why.
    const std::vector<Change> changes = store_.Changes().value_or(std::vector<Change>());
    for (const Change& change : changes) {
      // The watcher will read again, and must not do so with settings from before the change.
      if (change.any_key || change.keys.empty()) catalog_.Expire(change.board);
    }
    lock.lock();
    if (watcher_ != nullptr && !changes.empty()) watcher_->OnChanges(changes);
    changed_.wait_until(lock, next, [this] { return stopping_; });
  }
}

}  // namespace tally
