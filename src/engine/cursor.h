// A place in a ranking or a listing, as text that is safe in a URL.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/error.h"
#include "core/records.h"

namespace tally {

std::string EncodeCursor(std::string_view key, Count count);
// The empty cursor is the start: nothing.
absl::StatusOr<std::optional<Entry>> DecodeCursor(std::string_view cursor);

}  // namespace tally
