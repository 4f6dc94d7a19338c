// Placing a board on an app's documents, which takes over the counts that they already hold.
#pragma once

#include "store/google/census.h"
#include "store/google/draft.h"

namespace tally::google {

// Counts what the documents hold. The server's other writes wait for it, so it stops at a bound and
// leaves the rest to a recount.
absl::StatusOr<SetCensus> CountForMapping(Draft& draft, const SetName& set);

// Records a generation's new placement in the head, which the caller goes on to write. `census` is
// from CountForMapping, or null. Refuses a placement that would overwrite what is not its own.
absl::Status Place(Draft& draft, Ledger& ledger, Generation generation, const Placement& placement,
                   const SetCensus* census);

}  // namespace tally::google
