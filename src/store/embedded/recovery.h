// Start-up: the pages of the sets that belong in memory, and then the journal over them.
#pragma once

#include <absl/time/time.h>

#include <cstdint>

#include "store/embedded/database.h"
#include "store/embedded/resident_sets.h"

namespace tally::embedded {

// Writes nothing. Gives the sequence of the checkpoint that it started from.
absl::StatusOr<std::uint64_t> Recover(const Database& database, absl::Time now, ResidentSets& sets);

}  // namespace tally::embedded
