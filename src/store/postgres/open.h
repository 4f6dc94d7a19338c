// The store on PostgreSQL, which any number of servers share. docs/postgresql.md describes it.
#pragma once

#include <absl/status/statusor.h>

#include <memory>

#include "store/options.h"
#include "store/store.h"

namespace tally {

// The location is a libpq URL. Creates or migrates the schema `tally`, and reads no counters.
absl::StatusOr<std::unique_ptr<Store>> OpenPostgresStore(const StoreOptions& options);

}  // namespace tally
