// From a URL to a connected libpq handle.
#pragma once

#include <string>

#include "store/postgres/connection.h"

namespace tally::postgres {

// Whatever the URL leaves out comes from libpq's variables and files. No failure quotes any part of
// a password, even one that was written into the URL without escaping.
absl::StatusOr<Connection::Handle> Dial(const std::string& url, const KeepWaiting& keep_waiting);

}  // namespace tally::postgres
