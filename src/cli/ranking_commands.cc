// The commands that show rankings and history.
#include "cli/client.h"
#include "cli/commands.h"
#include "cli/simple_call.h"
#include "core/count.h"

namespace tally::cli {
namespace {

absl::Status ShowRanking(const Arguments& arguments, std::string path,
                         std::vector<std::string_view> parameters, std::string_view if_empty) {
  return Show(arguments, {.path = std::move(path),
                          .arguments = std::move(parameters),
                          .list = "items",
                          .columns = {"rank", "key", "count", "title"},
                          .if_empty = if_empty});
}

Command TopCommand() {
  return {
      .name = "top",
      .summary = "Show the highest counts",
      .parameters = WithServerFlags({
          BoardParameter(),
          {.name = "--limit",
           .value = "N",
           .help = "How many",
           .kind = Parameter::Kind::kInteger,
           .fallback = "10",
           .min = 1,
           .max = kMaxItems},
          {"--cursor", "CURSOR", "Go on from the `next` of an earlier --json reply"},
          WindowFlag(),
          AtFlag(),
          JsonFlag(),
      }),
      .examples = {"tally top views", "tally top views --window 7d --limit 5"},
      .run =
          [](const Arguments& arguments) {
            return ShowRanking(arguments, "/top", {"--limit", "--cursor", "--window", "--at"},
                               "No counters.");
          },
  };
}

Command RankCommand() {
  return {
      .name = "rank",
      .summary = "Show where one counter stands",
      .parameters = WithServerFlags({
          BoardParameter(),
          {"KEY", "", "The counter"},
          {"--around", "N", "Also show this many neighbours on each side",
           Parameter::Kind::kInteger},
          WindowFlag(),
          AtFlag(),
          JsonFlag(),
      }),
      .examples = {"tally rank views /posts/hello --around 2"},
      .run =
          [](const Arguments& arguments) {
            return ShowRanking(arguments, "/rank", {"KEY", "--around", "--window", "--at"},
                               "That key is not in the ranking.");
          },
  };
}

Command HistoryCommand() {
  return {
      .name = "history",
      .summary = "Show a counter's count for each day, or the total's",
      .details = "The board must keep the window day.",
      .parameters = WithServerFlags({
          BoardParameter(),
          {.name = "KEY", .help = "The counter; none for the total", .optional = true},
          {"--from", "YYYY-MM-DD", "The first day (default: 30 days in all)"},
          {"--to", "YYYY-MM-DD", "The last day (default: today)"},
          JsonFlag(),
      }),
      .examples = {"tally history views /posts/hello --from 2026-10-01 --to 2026-10-31"},
      .run =
          [](const Arguments& arguments) {
            return Show(arguments, {.path = "/history",
                                    .arguments = {"KEY", "--from", "--to"},
                                    .list = "days",
                                    .columns = {"day", "count"}});
          },
  };
}

}  // namespace

std::vector<Command> RankingCommands() { return {TopCommand(), RankCommand(), HistoryCommand()}; }

}  // namespace tally::cli
