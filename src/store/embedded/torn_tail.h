// Tells a write that a crash tore from damage to writes that were acknowledged.
//
// No recovery mode of RocksDB does: each either refuses some torn tails or silently drops what
// follows some damage. Here every write is synced before the next begins, so a flaw in the
// write-ahead log is a torn tail if, and only if, no later write begins after it.
#pragma once

#include <filesystem>

#include "core/error.h"

namespace tally::embedded {

// Looks over the logs of a closed database, and cuts off unused zeros and a torn tail. For any
// other flaw it names the file and touches nothing.
absl::Status CutTornTail(const std::filesystem::path& database);

}  // namespace tally::embedded
