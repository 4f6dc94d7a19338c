// Makes a batch one synced write, and then shows it to readers. Its changes to sets in memory go
// into one journal record; those to old periods rewrite their pages; its marks are rows.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "store/embedded/coding.h"
#include "store/embedded/database.h"
#include "store/embedded/journal.h"
#include "store/embedded/marks.h"
#include "store/embedded/resident_sets.h"
#include "store/embedded/upkeep.h"
#include "store/store.h"

namespace tally::embedded {

// For one thread at a time.
class Committer {
 public:
  Committer(Database& database, Marks& marks, ResidentSets& sets, Upkeep& upkeep)
      : database_(database), marks_(marks), sets_(sets), upkeep_(upkeep) {}

  // The pins are those of the transaction's reads.
  CommitResult Commit(const Batch& batch, std::vector<Pin> pins);

 private:
  // Where the changes to one of the batch's sets go.
  struct Route {
    std::size_t changes = 0;
    bool calendar = false;
    bool late = false;
    std::uint32_t index = 0;  // Into `late_` or else `record_.sets`.
  };

  absl::Status RouteSets(const Batch& batch, std::vector<Pin>& pins);
  absl::Status Stage(const Batch& batch, Writes& writes);

  Database& database_;
  Marks& marks_;
  ResidentSets& sets_;
  Upkeep& upkeep_;

  // Of the batch in hand. They are members only so that their memory is reused.
  std::vector<Route> routes_;
  std::vector<std::string> retired_;
  std::vector<Pin> pins_;
  std::vector<LateWrites> late_;
  std::uint64_t sequence_ = 0;
  JournalRecord record_;
  Encoder encoded_;
};

}  // namespace tally::embedded
