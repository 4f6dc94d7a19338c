// Answers a look-up from a draft's view.
#pragma once

#include "store/google/draft.h"

namespace tally::google {

// Loads all that a commit may need, and includes what the lanes hold.
absl::Status LookUpToWrite(Draft& draft, const Lookup& lookup);

// The cheapest reads that give true counts and marks. Summaries are as of the last roll-up.
absl::Status LookUpToRead(const Context& context, const Lookup& lookup);

}  // namespace tally::google
