// Everything in the store at one moment, read from disk so that it holds up nobody: the marks, and
// the pages corrected by the journal.
#pragma once

#include "store/embedded/database.h"
#include "store/embedded/upkeep.h"
#include "store/store.h"

namespace tally::embedded {

absl::Status SendSnapshot(const Database& database, Upkeep& upkeep, const SnapshotSink& sink);

}  // namespace tally::embedded
