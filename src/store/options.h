// What `tally serve` tells the store that it opens.
#pragma once

#include <absl/time/time.h>

#include <optional>
#include <string>

#include "core/environment.h"

namespace tally {

struct StoreOptions {
  std::string location = "tally-data";  // A directory or a URL.
  // Replaces the store's own StoreTraits::commit_interval.
  std::optional<absl::Duration> commit_interval;
  // Cloud Tasks as the scheduler of roll-ups: all three, or none.
  std::string tasks_queue;            // projects/P/locations/L/queues/Q
  std::string tasks_url;              // Where the queue reaches POST /v1/tasks/roll-up.
  std::string tasks_service_account;  // Whose OIDC token the queue sends.
  Environment environment;
};

}  // namespace tally
