#include <future>

#include "cli/client.h"
#include "cli/commands.h"
#include "cli/reply.h"
#include "cli/simple_call.h"
#include "cli/terminal.h"
#include "cli/url.h"
#include "transfer/json_text.h"
#include "transfer/spreadsheet.h"

namespace tally::cli {
namespace {

void AppendJsonLine(const transfer::Row& row, std::string& out) {
  out += fmt::format(R"({{"key":{},"count":{})", transfer::JsonText(row.key), row.count);
  if (!row.title.empty()) out += R"(,"title":)" + transfer::JsonText(row.title);
  out += "}\n";
}

absl::Status RunExport(const Arguments& arguments) {
  TALLY_ASSIGN_OR_RETURN(std::string path, BoardPath(arguments));
  TALLY_ASSIGN_OR_RETURN(const Client client, Client::From(arguments));
  const std::string query = QueryOf(arguments, {"--prefix", "--window", "--at"});
  path += fmt::format("/counters{}{}limit={}", query, query.empty() ? '?' : '&', kMaxItems);
  const bool as_csv = arguments.Text("--format") == "csv" && !arguments.Has("--json");
  const bool titles = arguments.Has("--titles");

  std::string out;
  if (as_csv) out = titles ? "key,count,title\n" : "key,count\n";
  for (auto reply = client.Call("GET", path);;) {
    TALLY_RETURN_IF_ERROR(reply.status());
    TALLY_ASSIGN_OR_RETURN(const auto page, ParseReply(*reply));
    std::future<absl::StatusOr<std::string>> next;
    if (const std::string_view cursor = TextAt(page, "next"); !cursor.empty()) {
      next = std::async(std::launch::async,
                        [&client, url = path + "&cursor=" + PercentEncode(cursor)] {
                          return client.Insist("GET", url);
                        });
    }
    for (const auto& item : ItemsOf(Member(page, "items"))) {
      const transfer::Row row = {TextAt(item, "key"), IntegerAt(item, "count"),
                                 TextAt(item, "title")};
      if (as_csv) {
        transfer::AppendCsvRow(row, titles, out);
      } else {
        AppendJsonLine(row, out);
      }
    }
    TALLY_RETURN_IF_ERROR(Print(out));
    out.clear();
    if (!next.valid()) return absl::OkStatus();
    reply = next.get();
  }
}

}  // namespace

Command ExportCommand() {
  using enum Parameter::Kind;
  return {
      .name = "export",
      .summary = "Write a board's counts to standard output",
      .details =
          "In order of key, hidden keys included. In CSV, a text that a spreadsheet would run as "
          "a\n"
          "formula gets an apostrophe in front, which `tally import` takes off again.",
      .parameters = WithServerFlags({
          BoardParameter(),
          {"--format", "FORMAT", "What to write", kText, "csv", {"csv", "jsonl"}},
          {"--json", "", "The same as --format jsonl", kSwitch},
          {"--titles", "", "Add a title column to the CSV; JSON Lines always has titles", kSwitch},
          {"--prefix", "TEXT", "Only the keys that start so"},
          {"--window", "WINDOW", "day, week, month or year (default: all time)"},
          AtFlag(),
      }),
      .examples = {"tally export views > views.csv",
                   "tally export views --window month --at 2026-10-01 --format jsonl"},
      .run = RunExport,
  };
}

}  // namespace tally::cli
