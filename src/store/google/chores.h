// Work on a whole generation. Each can be cut short at any point, and done again by any server.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "store/google/context.h"

namespace tally::google {

// Waits before the next commit, given how many have failed in a row. False gives up.
using Pace = std::function<bool(int failures)>;

// Makes a set's summary the sum of its counters, and its documents show their shards' sums. Both
// sides are read at one moment and only their difference is added, so traffic does no harm.
absl::Status RecountSet(const Context& context, const SetName& set, const Pace& pace);

// One step of what the board's head says is owed: a recount, or reclaiming a retired generation.
// Gives how long until the next step, or nothing if none was owed.
absl::StatusOr<std::optional<absl::Duration>> DoChore(const Context& context,
                                                      const std::string& board, const Pace& pace);

}  // namespace tally::google
