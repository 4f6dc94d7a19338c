// Makes one batch of a group of admitted requests and sees it through to a known outcome. For one
// thread.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <functional>
#include <span>
#include <vector>

#include "core/planner.h"
#include "engine/catalog.h"
#include "engine/rate_limiter.h"
#include "engine/statistics.h"

namespace tally {

class Committer {
 public:
  struct Hooks {
    // A batch is durable.
    std::function<void(const Batch&)> on_commit;
    // Waits that long. False: the server is stopping.
    std::function<bool(absl::Duration)> pause;
  };

  Committer(Store& store, Catalog& catalog, RateLimiter& limiter, Statistics& statistics,
            const Environment& environment, Hooks hooks);

  // Fills in every result but those of queries. Gives whether the store was used.
  bool Commit(std::span<Request* const> requests, KnownBoards& boards);

 private:
  // How one attempt ended: done, failed, or to be planned again.
  enum class Attempt : std::uint8_t { kDone, kConflict, kLearned };

  absl::Status Settle(KnownBoards& boards, std::size_t most_records);
  absl::StatusOr<Attempt> Try(KnownBoards& boards, std::size_t most_records, StringSet& exclusive,
                              absl::Time deadline);
  absl::StatusOr<Attempt> Send(Transaction& transaction, const Batch& batch, absl::Time deadline);
  void Pass();
  bool BackOff(int attempt, absl::Time deadline);
  absl::Status AdmitNewKey(const Request& request, const Board& board);

  Store& store_;
  const StoreTraits traits_;
  Catalog& catalog_;
  RateLimiter& limiter_;
  Statistics& statistics_;
  const Environment& environment_;
  const Hooks hooks_;

  Planner planner_;
  Workspace workspace_;
  Facts facts_;
  absl::Status conflict_;  // What the store said about this batch's last conflict, if anything.
  // Drawn as the rules ask, and dealt again in each pass, so that the passes agree.
  std::vector<std::uint64_t> randoms_;
  std::size_t next_random_ = 0;
  absl::flat_hash_map<std::uint64_t, std::int64_t> new_keys_;  // By account, in this pass.
};

}  // namespace tally
