// Who may do what. Each kind of operation is declared once, in the table of access.cc.
#pragma once

#include <cstdint>

#include "core/board.h"
#include "core/request.h"

namespace tally {

enum class Stage : std::uint8_t { kWrite, kRead, kQuery };

Stage StageOf(const Operation& operation);
// Whether the operation names a board.
bool HasBoard(const Operation& operation);

// Checks an operation of a request whose admission is filled in. `board` is null if it does not
// exist; an `open` one is public whatever its settings say.
absl::Status CheckAccess(const Request& request, const Operation& operation, const Board* board,
                         bool open);

// The same for a private board as for one that does not exist.
absl::Status NeedsToken();

}  // namespace tally
