// Wires a store, the engine and the protocols together.
#pragma once

#include <absl/status/status.h>

#include "server/options.h"

namespace tally {

// Runs until SIGTERM or SIGINT. kInvalid means that the options are wrong.
absl::Status Serve(ServeOptions options);

}  // namespace tally
