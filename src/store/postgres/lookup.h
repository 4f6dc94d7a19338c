// Point reads: at most one statement for each kind, however many things are asked for.
#pragma once

#include "core/records.h"
#include "store/postgres/session.h"

namespace tally::postgres {

// The statements fill in the look-up, which must outlive them. A counter's hint is its row's
// address.
void AppendLookup(const Lookup& lookup, Script& script);
absl::Duration TimeoutFor(const Lookup& lookup);

}  // namespace tally::postgres
