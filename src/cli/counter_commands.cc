// The commands that read or change single counters.
#include "cli/client.h"
#include "cli/commands.h"
#include "cli/simple_call.h"
#include "transfer/json_text.h"

namespace tally::cli {
namespace {

using enum Parameter::Kind;

Parameter KeyParameter() { return {"KEY", "", "The counter"}; }

absl::Status Post(const Arguments& arguments, std::string path,
                  std::vector<std::string_view> fields) {
  return Show(arguments, {.method = "POST",
                          .path = std::move(path),
                          .arguments = std::move(fields),
                          .columns = {"key", "count", "applied", "mine", "reason"}});
}

Command IncrementCommand() {
  return {
      .name = "increment",
      .summary = "Add to a counter",
      .parameters = WithServerFlags({
          BoardParameter(),
          KeyParameter(),
          {"--by", "N", "How much to add (default: 1)", kInteger},
          {"--id", "ID", "Count once, however often this is sent within 48 hours"},
          {"--user", "USER", "Who gives it, on a board with a user_limit"},
          {"--time", "TIME", "File it under the day of this RFC 3339 time"},
          JsonFlag(),
      }),
      .examples = {"tally increment views /posts/hello",
                   "tally increment likes /posts/hello --user ada"},
      .run =
          [](const Arguments& arguments) {
            return Post(arguments, "/increment", {"KEY", "--by", "--id", "--user", "--time"});
          },
  };
}

Command UndoCommand() {
  return {
      .name = "undo",
      .summary = "Take back what one user gave a counter",
      .parameters =
          WithServerFlags({BoardParameter(), KeyParameter(), {"USER", "", "The user"}, JsonFlag()}),
      .examples = {"tally undo likes /posts/hello ada"},
      .run = [](const Arguments& arguments) { return Post(arguments, "/undo", {"KEY", "USER"}); },
  };
}

absl::Status RunGet(const Arguments& arguments) {
  SimpleCall call = {.path = "/counts", .arguments = {"KEY", "--user", "--window", "--at"}};
  call.columns = {"total"};
  if (arguments.Has("KEY")) {
    call.list = "counts";
    call.columns = {"key", "count", "mine"};
  }
  return Show(arguments, call);
}

Command GetCommand() {
  return {
      .name = "get",
      .summary = "Show counts, or a board's total",
      .parameters = WithServerFlags({
          BoardParameter(),
          KeysParameter(),
          {"--user", "USER", "Also show what this user has given"},
          WindowFlag(),
          AtFlag(),
          JsonFlag(),
      }),
      .examples = {"tally get views /posts/hello /about", "tally get views --window day"},
      .run = RunGet,
  };
}

absl::Status RunSet(const Arguments& arguments) {
  if (!arguments.Has("COUNT") && !arguments.Has("--title")) {
    return WrongCall("give a COUNT, a --title or both");
  }
  return Post(arguments, "/set", {"KEY", "COUNT", "--if-count", "--title"});
}

Command SetCommand() {
  return {
      .name = "set",
      .summary = "Correct a counter's all-time count, or give it a title",
      .parameters = WithServerFlags({
          BoardParameter(),
          KeyParameter(),
          {.name = "COUNT", .help = "The new count", .kind = kInteger, .optional = true},
          {"--if-count", "N", "Fail unless the count is this now", kInteger},
          {"--title", "TEXT", "What lists show for it; '' removes it"},
          JsonFlag(),
      }),
      .examples = {"tally set views /posts/hello 1200",
                   "tally set views /about --title 'About us'"},
      .run = RunSet,
  };
}

Command DeleteCommand() {
  return {
      .name = "delete",
      .summary = "Remove a counter, from every window too",
      .parameters = WithServerFlags({BoardParameter(), KeyParameter(), JsonFlag()}),
      .examples = {"tally delete views /spam"},
      .run = [](const Arguments& arguments) { return Post(arguments, "/delete", {"KEY"}); },
  };
}

Command MergeCommand() {
  return {
      .name = "merge",
      .summary = "Make one key an alias of another, and add up their counts",
      .parameters = WithServerFlags({BoardParameter(),
                                     {"FROM", "", "The key that becomes an alias"},
                                     {"INTO", "", "The key that stays"},
                                     JsonFlag()}),
      .examples = {"tally merge views /old-address /new-address"},
      .run = [](const Arguments& arguments) { return Post(arguments, "/merge", {"FROM", "INTO"}); },
  };
}

absl::Status RunErase(const Arguments& arguments) {
  const std::string body =
      fmt::format(R"({{"user":{},"keep_counts":{}}})", transfer::JsonText(arguments.Text("USER")),
                  arguments.Has("--keep-counts"));
  return Show(arguments, {.method = "POST", .path = "/erase", .body = body, .if_empty = "Erased."});
}

Command EraseCommand() {
  return {
      .name = "erase",
      .summary = "Forget a user, and withdraw what they gave",
      .parameters = WithServerFlags({BoardParameter(),
                                     {"USER", "", "The user"},
                                     {"--keep-counts", "", "Leave the counts as they are", kSwitch},
                                     JsonFlag()}),
      .examples = {"tally erase likes ada --keep-counts"},
      .run = RunErase,
  };
}

}  // namespace

std::vector<Command> CounterCommands() {
  return {IncrementCommand(), UndoCommand(),  GetCommand(),  SetCommand(),
          DeleteCommand(),    MergeCommand(), EraseCommand()};
}

}  // namespace tally::cli
