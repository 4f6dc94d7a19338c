// Turns one board's part of a batch into writes: through a lane if the board is busy, else through
// its head.
#pragma once

#include <map>
#include <optional>

#include "store/google/census.h"
#include "store/google/draft.h"

namespace tally::google {

struct BoardCommit {
  Claim claim;
  std::int64_t batch_id = 0;
  // This server tried to commit on the board less than a rest ago.
  bool hurried = false;
  // Of the generations that this transaction is the first to place on an app's documents.
  std::map<Generation, SetCensus> censuses;
};

// The head or lane that carries a batch's id, and its log before that batch.
struct Carrier {
  Path path;
  WriteLog log;
};

// Nothing, if the board must be rolled up before it can take this batch.
absl::StatusOr<std::optional<Carrier>> PlanBoard(Draft& draft, const Batch& batch,
                                                 const BoardCommit& commit);

}  // namespace tally::google
