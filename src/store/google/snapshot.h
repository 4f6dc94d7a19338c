#pragma once

#include "store/google/context.h"

namespace tally::google {

// Store::Snapshot, by reading everything as of one moment. That moment can be read for an hour.
absl::Status TakeSnapshot(const Context& context, const SnapshotSink& sink);

}  // namespace tally::google
