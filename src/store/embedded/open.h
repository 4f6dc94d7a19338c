// The store that needs nothing but a directory. docs/storage-format.md describes what it holds.
#pragma once

#include <absl/status/statusor.h>

#include <memory>

#include "store/options.h"
#include "store/store.h"

namespace tally {

// Creates the directory if need be, and keeps other servers out of it for as long as the store
// lives. Refuses, untouched, a directory that is damaged, of a newer format, or not Tally's.
absl::StatusOr<std::unique_ptr<Store>> OpenEmbeddedStore(const StoreOptions& options);

}  // namespace tally
