// A batch as statements: at most one for each kind of change, however large the batch.
#pragma once

#include "core/records.h"
#include "store/postgres/statement.h"

namespace tally::postgres {

// For the transaction that read the batch's rows, and has held their boards' locks since: it writes
// final values, to the addresses that the reads found.
void AppendWrites(const Batch& batch, Script& script);

}  // namespace tally::postgres
