// Tells the watcher, if there is one, of this server's commits and of what a shared store reports.
// Safe from any thread.
#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "engine/catalog.h"
#include "engine/engine.h"

namespace tally {

class ChangeFeed {
 public:
  ChangeFeed(Store& store, Catalog& catalog);
  ~ChangeFeed();

  void SetWatcher(Watcher* watcher);
  void OnCommit(const Batch& batch);

 private:
  void Poll(absl::Duration interval);

  Store& store_;
  Catalog& catalog_;
  std::mutex mutex_;
  std::condition_variable changed_;
  Watcher* watcher_ = nullptr;
  bool stopping_ = false;
  std::thread poller_;
};

}  // namespace tally
