// Deletes what is no longer needed: expired marks, retired generations and the old end of the log.
#pragma once

#include <absl/time/time.h>

#include "store/postgres/pool.h"

namespace tally::postgres {

// One small step, and the pause to take before the next. Any number of servers may sweep at once:
// each takes different rows, and waits for none that a batch holds.
absl::Duration Sweep(Pool& pool, absl::Time now);

}  // namespace tally::postgres
