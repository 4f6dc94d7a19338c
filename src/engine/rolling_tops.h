// The top of each rolling window that someone has lately asked for. A list is scanned for once,
// then kept up from the keys that this server's commits change; on a shared store it is also
// scanned for again after a while. Safe from any thread.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "core/step.h"
#include "engine/rolling_scan.h"

namespace tally {

inline constexpr std::size_t kRollingTopSize = 100;

class RollingTops {
 public:
  explicit RollingTops(Store& store) : store_(store), shared_(store.traits().shared) {}

  absl::StatusOr<std::vector<Entry>> Top(const BoardPtr& board, const Span& span, absl::Time now);
  void OnCommit(const Batch& batch);

 private:
  struct List {
    BoardPtr board;
    std::vector<SetName> days;  // Latest first.
    // Under mutex_.
    StringSet changed;
    absl::Time used_at;
    // Under `reading`.
    std::mutex reading;
    std::optional<Leaders> leaders;
    absl::Time scanned_at;
  };

  std::shared_ptr<List> ListOf(const BoardPtr& board, const Span& span, absl::Time now);
  absl::Status CatchUp(List& list);
  StringSet TakeChanged(List& list);

  Store& store_;
  const bool shared_;
  std::mutex mutex_;
  std::multimap<std::string, std::shared_ptr<List>> lists_;  // By board.
};

}  // namespace tally
