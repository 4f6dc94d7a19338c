// Pages and positions, from the index on (set_id, count, key). A B-tree keeps no subtree sizes, so
// a position costs one step for each counter ahead of it.
#pragma once

#include <memory>

#include "store/postgres/pool.h"
#include "store/ranking_view.h"

namespace tally::postgres {

// The view is one read-only transaction.
std::unique_ptr<RankingView> OpenRanking(Pool& pool, const SetName& set);

}  // namespace tally::postgres
