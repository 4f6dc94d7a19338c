// Generations that have ended. Each has a row until all its other rows are deleted.
#pragma once

#include <stop_token>

#include "core/string_map.h"
#include "store/embedded/database.h"

namespace tally::embedded {

// The lives whose rows are still to be deleted.
absl::StatusOr<StringSet> ReadRetirements(const Database& database, const Moment& moment);

// Deletes their rows. No checkpoint may be under way, since it could write their pages again.
absl::Status SweepRetirements(Database& database, const std::stop_token& stop);

}  // namespace tally::embedded
