// Chooses a store by the form of --store.
#pragma once

#include <memory>
#include <string_view>

#include "store/options.h"
#include "store/store.h"

namespace tally {

struct StoreKind {
  std::string_view scheme;  // Empty for the embedded store, whose location is a directory.
  std::string_view name;
  absl::StatusOr<std::unique_ptr<Store>> (*open)(const StoreOptions&);
};

absl::StatusOr<StoreKind> KindOfStore(std::string_view location);

}  // namespace tally
