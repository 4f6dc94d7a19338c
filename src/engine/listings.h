// The boards and tokens of a server, each in order of name.
#pragma once

#include "core/request.h"
#include "store/store.h"

namespace tally {

// Those that this caller may read.
absl::StatusOr<BoardList> ListEveryBoard(Store& store, const Admission& admission);
absl::StatusOr<TokenList> ListEveryToken(Store& store);

}  // namespace tally
