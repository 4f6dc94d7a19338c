// Pages and positions, from the index on (set_id, count, key). A B-tree keeps no subtree sizes, so
// a position costs one step for each counter ahead of it.
#pragma once

#include "store/postgres/pool.h"
#include "store/store.h"

namespace tally::postgres {

// As the methods of Store.
absl::StatusOr<Page> ReadPage(Pool& pool, const SetName& set, const PageQuery& query);
absl::Status ReadPositions(Pool& pool, const SetName& set, Ties ties,
                           std::span<PositionRead> positions);

}  // namespace tally::postgres
