// Reads that walk many rows in the order of a primary key, a bounded step at a time.
#pragma once

#include "store/postgres/pool.h"
#include "store/store.h"

namespace tally::postgres {

// As the methods of Store.
absl::StatusOr<std::vector<Entry>> ScanKeys(Pool& pool, const SetName& set, const KeyQuery& query);
absl::StatusOr<MarkPage> ScanMarks(Pool& pool, const MarkQuery& query);
absl::Status Snapshot(Pool& pool, const SnapshotSink& sink);

}  // namespace tally::postgres
