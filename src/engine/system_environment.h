#pragma once

#include "core/environment.h"

namespace tally {

// The real clock, and the operating system's randomness.
Environment SystemEnvironment();

}  // namespace tally
