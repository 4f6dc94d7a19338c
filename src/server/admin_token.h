// The admin token that the embedded store keeps beside its data when none is given.
#pragma once

#include <filesystem>
#include <string>

#include "core/environment.h"
#include "core/error.h"

namespace tally {

// Reads the file, or makes it with a new token and mode 0600. The caller holds the store's lock.
absl::StatusOr<std::string> LoadOrCreateAdminToken(const std::filesystem::path& file,
                                                   const Environment& environment);

}  // namespace tally
