// The one place where callers' names are checked and keys are normalised, for every way in and out.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "core/error.h"
#include "core/settings.h"

namespace tally {

absl::Status CheckBoardName(std::string_view name);

// From 1 to `max_bytes` of UTF-8 without control characters. `what` names it in the error.
absl::Status CheckText(std::string_view what, std::string_view text, std::size_t max_bytes);

// The key under which a board with these settings counts `key`: `key` itself, or a view of
// `scratch`. Normalising twice equals normalising once.
absl::StatusOr<std::string_view> NormalizeKey(const Settings& settings, std::string_view key,
                                              std::string& scratch);

// A caller's text for use in a message: quoted, cut short, and always valid UTF-8.
std::string Quote(std::string_view text);

}  // namespace tally
