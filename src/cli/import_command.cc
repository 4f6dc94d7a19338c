#include <absl/strings/numbers.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/importer.h"
#include "cli/simple_call.h"
#include "cli/terminal.h"
#include "cli/url.h"
#include "core/key.h"
#include "engine/system_environment.h"
#include "store/google/commands.h"
#include "transfer/json_text.h"
#include "transfer/read_rows.h"
#include "transfer/redis_source.h"
#include "transfer/text.h"

namespace tally::cli {
namespace {

bool IsOnGoogle(std::string_view from) {
  return from.starts_with("firestore://") || from.starts_with("datastore://");
}

// Each of these gives a description of what it read that holds no secret.

absl::StatusOr<std::string> ReadFromFile(const Arguments& arguments,
                                         const transfer::RowSink& sink) {
  std::string name = arguments.Text("FILE");
  transfer::File file(nullptr, std::fclose);
  if (name.empty() || name == "-") {
    name = "standard input";
  } else {
    TALLY_ASSIGN_OR_RETURN(file, transfer::OpenForReading(name));
  }
  const transfer::Layout layout = {arguments.Text("--key-column"), arguments.Text("--count-column"),
                                   arguments.Text("--title-column"),
                                   arguments.Has("--decimal-comma")};
  const auto text = transfer::ReadText(file ? file.get() : stdin, arguments.Text("--encoding"));
  auto columns = text.ok() ? transfer::ReadRows(*text, layout, sink) : text.status();
  if (columns.ok()) return columns;
  return Error(CodeOf(columns.status()), "{}: {}", name, MessageOf(columns.status()));
}

absl::StatusOr<std::string> ReadFromRedis(const Arguments& arguments,
                                          const transfer::RowSink& sink) {
  const auto url = ParseUrl(arguments.Text("--from"));
  transfer::RedisSource source;
  if (!url || (!url->port.empty() && !absl::SimpleAtoi(url->port, &source.port))) {
    return WrongCall("--from must look like redis://[USER:PASSWORD@]HOST[:PORT][/DATABASE]");
  }
  source.host = url->host;
  // As for redis-cli, a lone word before the @ is the password.
  source.user = url->password.empty() ? "" : url->user;
  source.password = url->password.empty() ? url->user : url->password;
  source.database = url->path.substr(std::min<std::size_t>(1, url->path.size()));
  source.key = arguments.Text("--redis-key");
  if (source.key.empty())
    source.key = arguments.Text("BOARD") == "default" ? "*" : arguments.Text("BOARD");
  TALLY_RETURN_IF_ERROR(transfer::ReadRedis(source, sink));
  return fmt::format("{} in Redis at {}:{}/{}", Quote(source.key), source.host, source.port,
                     source.database.empty() ? "0" : source.database);
}

absl::StatusOr<std::string> ReadSource(const Arguments& arguments, const transfer::RowSink& sink) {
  std::string from = arguments.Text("--from");
  if (from.empty()) return ReadFromFile(arguments, sink);
  if (from.starts_with("redis://")) return ReadFromRedis(arguments, sink);
  if (!IsOnGoogle(from)) {
    return WrongCall("--from must start with redis://, firestore:// or datastore://");
  }
  TALLY_RETURN_IF_ERROR(
      ReadForeignCounts(from, SystemEnvironment(),
                        [&](std::string_view key, Count count) { return sink({key, count}); }));
  return from;
}

std::string ChangesAsJson(const ImportPreview& preview) {
  std::string list;
  for (const auto& [key, before, after] : preview.first_changes) {
    list += fmt::format(R"({}{{"key":{},"before":{},"after":{}}})", list.empty() ? "" : ",",
                        transfer::JsonText(key), before, after);
  }
  return list;
}

absl::Status ShowDryRun(const ImportTarget& target, const ImportPreview& preview,
                        std::size_t counters) {
  std::vector<std::vector<std::string>> rows = {{"KEY", "NOW", "AFTER"}};
  for (const auto& [key, before, after] : preview.first_changes) {
    rows.push_back({key, std::to_string(before), std::to_string(after)});
  }
  const std::size_t unlisted = preview.changed - preview.first_changes.size();
  return Print(fmt::format(
      "{}{}Would change {} of {} in {}{}, and its total from {} to {}. Nothing was applied.\n",
      preview.changed == 0 ? "" : FormatTable(std::move(rows)),
      unlisted == 0 ? "" : fmt::format("and {} more\n", unlisted), preview.changed,
      Plural(counters, "counter"), target.exists ? "" : "the new board ", target.board,
      target.total, preview.total));
}

absl::Status RunImport(const Arguments& arguments) {
  TALLY_RETURN_IF_ERROR(BoardPath(arguments).status());
  const bool live = arguments.Has("--from");
  if (arguments.Has("FILE") ? live : !live && isatty(STDIN_FILENO) == 1) {
    return WrongCall("give one source: a FILE, standard input or --from");
  }
  TALLY_ASSIGN_OR_RETURN(const Client client, Client::From(arguments));
  TALLY_ASSIGN_OR_RETURN(const ImportTarget target, FindTarget(client, arguments.Text("BOARD")));

  const bool add = arguments.Has("--add");
  if (add && IsOnGoogle(arguments.Text("--from")) && !target.settings.placement.document.empty()) {
    return WrongCall(
        "this board already counts from an app's documents, so adding theirs could count them "
        "twice; leave out --add");
  }
  transfer::RowSums sums(target.settings);
  std::size_t rows = 0;
  const auto check = [&]() -> absl::StatusOr<std::pair<std::string, ImportPreview>> {
    TALLY_ASSIGN_OR_RETURN(std::string source, ReadSource(arguments, [&](const transfer::Row& row) {
                             ++rows;
                             return sums.Add(row);
                           }));
    Note(fmt::format("Read {}: {}.", Plural(rows, "row"), source));
    TALLY_RETURN_IF_ERROR(sums.Sum());
    TALLY_ASSIGN_OR_RETURN(ImportPreview preview, Preview(client, target, sums, add));
    return std::pair(std::move(source), std::move(preview));
  };
  const auto checked = check();
  if (!checked.ok()) {
    if (IsWrongCall(checked.status())) return checked.status();
    return Error(CodeOf(checked.status()), "{}. Nothing was applied", MessageOf(checked.status()));
  }
  const auto& [source, preview] = *checked;
  const std::size_t counters = sums.rows().size();

  if (arguments.Has("--dry-run")) {
    if (!arguments.Has("--json")) return ShowDryRun(target, preview, counters);
    return Print(
        fmt::format(R"({{"rows":{},"counters":{},"changed":{},"total":{},"first_changes":[{}]}})"
                    "\n",
                    rows, counters, preview.changed, preview.total, ChangesAsJson(preview)));
  }
  TALLY_ASSIGN_OR_RETURN(
      const std::size_t skipped,
      Apply(client, target, sums.rows(), {add, arguments.Text("--id"), live ? source : ""}));
  if (skipped > 0) {
    Note(
        fmt::format("Skipped {} that this same import had already added. To add the same counts a "
                    "second time, pass a new --id.",
                    Plural(skipped, "counter")));
  }
  if (arguments.Has("--json")) {
    return Print(fmt::format(R"({{"rows":{},"counters":{},"skipped":{}}})"
                             "\n",
                             rows, counters, skipped));
  }
  return Print(fmt::format("{} {} in {}.\n", add ? "Added to" : "Set",
                           Plural(counters - skipped, "counter"), target.board));
}

}  // namespace

Command ImportCommand() {
  using enum Parameter::Kind;
  return {
      .name = "import",
      .summary = "Bring counts into a board from a file or another store",
      .details =
          "It reads CSV, TSV and JSON Lines, and finds the columns by their usual names. Rows for\n"
          "one key are summed. If a line is bad, nothing is applied. An interrupted import can be\n"
          "run again without counting twice; with --add, within 48 hours.",
      .parameters = WithServerFlags({
          BoardParameter(),
          {.name = "FILE",
           .help = "The file (default: standard input)",
           .kind = kPath,
           .optional = true},
          {"--add", "", "Add to the counts instead of setting them", kSwitch},
          {"--dry-run", "", "Only show what would change", kSwitch},
          {"--key-column", "NAME", "The column of keys, by name or by number from 1"},
          {"--count-column", "NAME", "The column of counts"},
          {"--title-column", "NAME", "The column of titles"},
          {"--decimal-comma", "", "Read 1.234 as 1234", kSwitch},
          {"--encoding", "NAME", "Such as utf-16 or windows-1252", kText, "UTF-8"},
          {"--id", "ID", "With --add: a new one adds the same counts again"},
          {"--from", "URL", "Read redis://..., firestore://... or datastore://... instead"},
          {"--redis-key", "KEY",
           "The sorted set or hash (default: BOARD), or PREFIX* for plain keys"},
          JsonFlag(),
      }),
      .examples = {"tally import views pages.csv --dry-run",
                   "tally import likes export.csv --count-column likes --add",
                   "tally import views --from redis://127.0.0.1:6379 --redis-key 'views:*'"},
      .run = RunImport,
  };
}

}  // namespace tally::cli
