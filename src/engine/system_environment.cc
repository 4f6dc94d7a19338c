#include "engine/system_environment.h"

#include <absl/time/clock.h>
#include <unistd.h>

#include "core/error.h"

namespace tally {

Environment SystemEnvironment() {
  return {.now = absl::Now, .random = [] {
            std::uint64_t bits = 0;
            TALLY_CHECK(getentropy(&bits, sizeof bits) == 0);
            return bits;
          }};
}

}  // namespace tally
