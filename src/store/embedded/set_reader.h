// Answers reads by key, from memory or from disk as each set lies. Safe on any thread.
#pragma once

#include <string>
#include <vector>

#include "store/embedded/database.h"
#include "store/embedded/resident_sets.h"
#include "store/store.h"

namespace tally::embedded {

class SetReader {
 public:
  SetReader(const Database& database, ResidentSets& sets) : database_(database), sets_(sets) {}

  // All of the look-up but its marks. `pins` gains each of its sets that it lacks, null if that is
  // not in memory. A transaction keeps its pins, for which alone the hints are good.
  absl::Status Read(const Lookup& lookup, std::vector<Pin>& pins) const;
  absl::StatusOr<std::vector<Entry>> ScanKeys(const SetName& set, const KeyQuery& query) const;

 private:
  absl::Status ReadPeriods(PeriodsRead& read) const;

  const Database& database_;
  ResidentSets& sets_;
};

}  // namespace tally::embedded
