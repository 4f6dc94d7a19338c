// A view of a set's ranking in memory. No commit shows while one is open.
#pragma once

#include <memory>

#include "store/embedded/resident_sets.h"
#include "store/ranking_view.h"

namespace tally::embedded {

// Pages hold no ranking, so an old period is brought into memory for this.
absl::StatusOr<std::unique_ptr<RankingView>> OpenResidentRanking(ResidentSets& sets,
                                                                 const SetName& set);

}  // namespace tally::embedded
