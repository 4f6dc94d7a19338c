// Writes the sets that have changed to their pages, after which the journal up to there can go.
#pragma once

#include <cstddef>
#include <stop_token>

#include "store/embedded/database.h"
#include "store/embedded/journal.h"
#include "store/embedded/resident_sets.h"

namespace tally::embedded {

// Gives the position that the pages now hold, which is `last` if it was stopped. Commits go on
// meanwhile: it works in writes of about `step_bytes`, and their pages may be newer than that.
absl::StatusOr<JournalPosition> WriteCheckpoint(Database& database, const ResidentSets& sets,
                                                JournalPosition last, std::size_t step_bytes,
                                                const std::stop_token& stop);

}  // namespace tally::embedded
