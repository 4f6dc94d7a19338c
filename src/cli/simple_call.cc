#include "cli/simple_call.h"

#include <absl/strings/ascii.h>

#include <algorithm>

#include "cli/client.h"
#include "cli/reply.h"
#include "cli/terminal.h"
#include "cli/url.h"
#include "core/json.h"

namespace tally::cli {
namespace {

std::string FieldOf(std::string_view name) {
  std::string field = absl::AsciiStrToLower(std::string(name.substr(name.find_first_not_of('-'))));
  std::ranges::replace(field, '-', '_');
  return field;
}

std::string BodyOf(const Arguments& arguments, const std::vector<std::string_view>& names) {
  json::object body;
  for (const std::string_view name : names) {
    if (!arguments.Has(name)) continue;
    json::value& field = body[FieldOf(name)];
    if (arguments.KindOf(name) == Parameter::Kind::kInteger) {
      field = *arguments.Integer(name);
    } else {
      field = arguments.Text(name);
    }
  }
  return json::Serialize(body);
}

}  // namespace

absl::StatusOr<std::string> Ask(const Arguments& arguments, const SimpleCall& call) {
  std::string path;
  if (!call.path.starts_with("/v1")) {
    TALLY_ASSIGN_OR_RETURN(path, BoardPath(arguments));
  }
  path += call.path;
  TALLY_ASSIGN_OR_RETURN(const Client client, Client::From(arguments));
  if (call.arguments.empty()) return client.Call(call.method, path, call.body);
  if (call.method == "GET") return client.Call("GET", path + QueryOf(arguments, call.arguments));
  return client.Call(call.method, path, BodyOf(arguments, call.arguments));
}

absl::Status Show(const Arguments& arguments, const SimpleCall& call) {
  TALLY_ASSIGN_OR_RETURN(const std::string text, Ask(arguments, call));
  TALLY_ASSIGN_OR_RETURN(const json::value reply, ParseReply(text));
  if (arguments.Has("--json")) return PrintJson(reply);
  const auto rows = call.list.empty() ? std::span(&reply, 1) : ItemsOf(Member(reply, call.list));
  if (!rows.empty() && !call.columns.empty()) return Print(TableOf(rows, call.columns));
  Note(call.if_empty);
  return absl::OkStatus();
}

std::string QueryOf(const Arguments& arguments, const std::vector<std::string_view>& names) {
  std::string query;
  for (const std::string_view name : names) {
    for (const std::string& value : arguments.List(name)) {
      query +=
          fmt::format("{}{}={}", query.empty() ? '?' : '&', FieldOf(name), PercentEncode(value));
    }
  }
  return query;
}

Parameter BoardParameter() { return {"BOARD", "", "The board, such as likes"}; }

Parameter KeysParameter() {
  return {.name = "KEY",
          .help = "The counters; none for the total",
          .optional = true,
          .repeated = true};
}

Parameter JsonFlag() { return {"--json", "", "Print JSON", Parameter::Kind::kSwitch}; }

Parameter WindowFlag() {
  return {"--window", "WINDOW", "day, week, month, year, or 1d to 31d (default: all time)"};
}

Parameter AtFlag() { return {"--at", "YYYY-MM-DD", "A day of that window (default: today)"}; }

}  // namespace tally::cli
