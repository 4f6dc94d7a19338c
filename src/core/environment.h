// The clock and the randomness that a component is given, so that tests can replace both.
#pragma once

#include <absl/time/time.h>

#include <cstdint>
#include <functional>

namespace tally {

// Both functions may be called from any thread.
struct Environment {
  std::function<absl::Time()> now;
  std::function<std::uint64_t()> random;  // Unpredictable: secrets are made from it.
};

}  // namespace tally
