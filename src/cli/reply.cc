#include "cli/reply.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <boost/json/monotonic_resource.hpp>
#include <vector>

#include "cli/terminal.h"
#include "core/json.h"

namespace tally::cli {

absl::StatusOr<json::value> ParseReply(std::string_view text) {
  boost::system::error_code error;
  json::value reply = boost::json::parse(
      text, error, boost::json::make_shared_resource<boost::json::monotonic_resource>());
  if (reply.is_object()) return reply;
  return Error(ErrorCode::kInvalid, "the reply is not one of Tally's; check --url");
}

std::int64_t IntegerAt(const json::value& object, std::string_view name) {
  const std::int64_t* number = Member(object, name).if_int64();
  return number == nullptr ? 0 : *number;
}

absl::StatusOr<Settings> SettingsOf(const json::value& board) {
  return PatchSettings({}, json::Serialize(Member(board, "settings")));
}

absl::Status PrintJson(const json::value& value) { return Print(json::Serialize(value) + '\n'); }

std::string CellOf(const json::value& value) {
  if (value.is_null()) return "";
  if (value.is_string()) return std::string(TextOf(value));
  if (value.is_primitive()) return json::Serialize(value);
  std::vector<std::string> parts;
  for (const json::value& item : ItemsOf(value)) parts.push_back(CellOf(item));
  if (value.is_array()) return absl::StrJoin(parts, ",");
  for (const auto& field : value.get_object()) {
    parts.push_back(std::string(field.key()) + '=' + CellOf(field.value()));
  }
  return absl::StrJoin(parts, " ");
}

std::string TableOf(std::span<const json::value> rows, std::span<const std::string_view> columns) {
  std::vector<std::vector<std::string>> table(rows.size() + 1);
  for (const std::string_view column : columns) {
    if (std::ranges::all_of(rows, [&](const auto& row) { return Member(row, column).is_null(); })) {
      continue;
    }
    table[0].push_back(absl::AsciiStrToUpper(std::string(column)));
    for (std::size_t i = 0; i < rows.size(); ++i) {
      table[i + 1].push_back(CellOf(Member(rows[i], column)));
    }
  }
  return FormatTable(std::move(table));
}

}  // namespace tally::cli
