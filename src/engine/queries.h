// Answers the operations that need more of a store than point reads: rankings and listings.
#pragma once

#include "core/request.h"
#include "engine/rolling_tops.h"
#include "engine/statistics.h"

namespace tally {

struct QuerySources {
  Store& store;
  RollingTops& rolling_tops;
  const Statistics& statistics;
};

// Runs the queries of an admitted request, after the rules have done their point reads.
void RunQueries(const QuerySources& sources, const KnownBoards& boards, absl::Time now,
                Request& request);

}  // namespace tally
