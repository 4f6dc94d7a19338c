// Goes through all the counters of a set, as of one moment.
#pragma once

#include <cstddef>
#include <functional>
#include <limits>
#include <string>
#include <vector>

#include "store/google/counter.h"

namespace tally::google {

struct CensusOptions {
  bool extension = true;  // Look for the shards of Firebase's counter extension.
  std::size_t max_documents = std::numeric_limits<std::size_t>::max();
};

struct CensusFindings {
  bool complete = true;
  bool strangers = false;  // Some documents that a ranking's query finds are not counters.
  bool extension = false;
};

// Visits every key that has a document or a shard. It holds one number in memory for each key that
// has shards apart from its document.
absl::StatusOr<CensusFindings> TakeCensus(
    Database& database, const SetLayout& layout, Moment& moment, const CensusOptions& options,
    const std::function<absl::Status(const std::string& key, const Reading&)>& visit);

struct SetCensus {
  absl::Time time;
  CensusFindings findings;
  Summary summary;  // The size is that of the ranking, as in a head.
  std::vector<std::string> out_of_step;
};

absl::StatusOr<SetCensus> SumUp(Database& database, const SetLayout& layout, Moment& moment,
                                const CensusOptions& options);

}  // namespace tally::google
