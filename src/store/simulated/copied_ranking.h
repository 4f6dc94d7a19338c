// The simulated store's view of a ranking: a sorted copy of the set.
#pragma once

#include <memory>
#include <vector>

#include "store/ranking_view.h"

namespace tally {

std::unique_ptr<RankingView> RankCopy(std::vector<Entry> entries);

}  // namespace tally
