// The store on Firestore and on Datastore mode. docs/google.md describes its layout and protocol.
#pragma once

#include <memory>

#include "store/options.h"
#include "store/store.h"

namespace tally {

// The location is firestore://PROJECT[/DATABASE] or datastore://PROJECT[/DATABASE][?namespace=N].
// Fails if the database cannot be reached, or holds a newer format.
absl::StatusOr<std::unique_ptr<Store>> OpenGoogleStore(const StoreOptions& options);

}  // namespace tally
