// Reading the JSON that callers send for settings and tokens, with errors that name the field.
#pragma once

#include <boost/json/array.hpp>
#include <boost/json/object.hpp>
#include <boost/json/value.hpp>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.h"
#include "core/rights.h"

namespace tally::json {

using boost::json::array;
using boost::json::object;
using boost::json::value;

absl::StatusOr<object> ParseObject(std::string_view text);
std::string Serialize(const value& json);

absl::StatusOr<std::int64_t> Integer(std::string_view name, const value& json, std::int64_t least,
                                     std::int64_t most);
absl::StatusOr<std::string> Text(std::string_view name, const value& json, std::size_t max_bytes);
// In the order given, without repeats.
absl::StatusOr<std::vector<std::string>> Texts(std::string_view name, const value& json,
                                               std::size_t max_items, std::size_t max_bytes);

// A list of rights by name, such as ["read", "increment"].
absl::StatusOr<Rights> RightsFrom(std::string_view name, const value& json,
                                  std::span<const Right> allowed);
array ToJson(Rights rights);

}  // namespace tally::json
