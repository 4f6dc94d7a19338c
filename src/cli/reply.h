// The server's JSON, for people and for scripts.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "core/error.h"
#include "core/settings.h"
#include "fetch/json_fields.h"

namespace tally::cli {

// Fails unless it is a JSON object.
absl::StatusOr<boost::json::value> ParseReply(std::string_view text);
// 0 if it is no whole number.
std::int64_t IntegerAt(const boost::json::value& object, std::string_view name);
absl::StatusOr<Settings> SettingsOf(const boost::json::value& board);

// On one line.
absl::Status PrintJson(const boost::json::value& value);

// As one would type it in a command: no quotes, a list with commas, an object as NAME=VALUE.
std::string CellOf(const boost::json::value& value);
// Leaves out a column that no row has.
std::string TableOf(std::span<const boost::json::value> rows,
                    std::span<const std::string_view> columns);

}  // namespace tally::cli
