// The commands that manage boards and tokens.
#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>

#include "cli/client.h"
#include "cli/commands.h"
#include "cli/reply.h"
#include "cli/simple_call.h"
#include "cli/terminal.h"
#include "cli/url.h"
#include "core/json.h"
#include "core/key.h"
#include "core/settings.h"

namespace tally::cli {
namespace {

absl::StatusOr<std::pair<std::string, std::string>> SplitPair(const std::string& word,
                                                              std::string_view example) {
  const std::size_t equals = word.find('=');
  if (equals != std::string::npos)
    return std::pair(word.substr(0, equals), word.substr(equals + 1));
  return WrongCall(fmt::format("{} should look like {}", Quote(word), example));
}

json::array ListOf(const std::string& text) {
  json::array list;
  for (const absl::string_view item : absl::StrSplit(text, ',', absl::SkipWhitespace())) {
    list.emplace_back(std::string(absl::StripAsciiWhitespace(item)));
  }
  return list;
}

// JSON stands for itself; a list or a text may also go without its brackets and quotes.
absl::StatusOr<std::string> PatchOf(const std::vector<std::string>& words) {
  const json::value defaults = ParseOrNull(SettingsToJson({}));
  json::object patch;
  for (const std::string& word : words) {
    TALLY_ASSIGN_OR_RETURN(const auto pair, SplitPair(word, "user_limit=1"));
    const auto& [name, text] = pair;
    if (json::value value = ParseOrNull(text); !value.is_null() || text == "null") {
      patch[name] = std::move(value);
    } else if (Member(defaults, name).is_array() || name == "origins") {
      patch[name] = ListOf(text);
    } else {
      patch[name] = text;
    }
  }
  return json::Serialize(patch);
}

absl::Status ShowBoard(const Arguments& arguments, const SimpleCall& call) {
  if (arguments.Has("--json")) return Show(arguments, call);
  TALLY_ASSIGN_OR_RETURN(const std::string text, Ask(arguments, call));
  TALLY_ASSIGN_OR_RETURN(const json::value board, ParseReply(text));
  std::vector<std::vector<std::string>> rows = {{"SETTING", "VALUE"}};
  if (const json::object* settings = Member(board, "settings").if_object()) {
    for (const auto& setting : *settings) {
      const std::string value = CellOf(setting.value());
      rows.push_back({std::string(setting.key()), value.empty() ? "-" : value});
    }
  }
  return Print(fmt::format("{}: total {}, {}\n\n{}", arguments.Text("BOARD"),
                           IntegerAt(board, "total"), Plural(IntegerAt(board, "size"), "counter"),
                           FormatTable(std::move(rows))));
}

absl::Status RunBoard(const Arguments& arguments) {
  if (arguments.Has("--delete")) {
    if (!arguments.Has("BOARD") || arguments.Has("SETTING")) {
      return WrongCall("--delete takes a BOARD and no settings");
    }
    return Show(arguments, {.method = "DELETE", .if_empty = "Deleted."});
  }
  if (!arguments.Has("BOARD")) {
    return Show(arguments,
                {.path = "/v1/boards",
                 .list = "boards",
                 .columns = {"name", "total", "size"},
                 .if_empty = "No boards yet. `tally increment views /hello` makes one."});
  }
  if (!arguments.Has("SETTING")) return ShowBoard(arguments, {});
  TALLY_ASSIGN_OR_RETURN(std::string patch, PatchOf(arguments.List("SETTING")));
  return ShowBoard(arguments, {.method = "PATCH", .body = std::move(patch)});
}

Command BoardCommand() {
  return {
      .name = "board",
      .summary = "List the boards, or show, configure or delete one",
      .details =
          "Changing a setting creates the board if need be. A value is JSON, a plain text, or a\n"
          "list with commas; null restores the default.",
      .parameters = WithServerFlags({
          {.name = "BOARD", .help = "The board; none to list them all", .optional = true},
          {.name = "SETTING", .help = "NAME=VALUE", .optional = true, .repeated = true},
          {"--delete", "", "Delete the board with all its counts", Parameter::Kind::kSwitch},
          JsonFlag(),
      }),
      .examples = {"tally board", "tally board likes user_limit=1 keys=url public=read,increment",
                   "tally board views windows=day,7d timezone=Europe/Madrid"},
      .run = RunBoard,
  };
}

absl::Status MakeToken(const Arguments& arguments) {
  json::object rights;
  for (const std::string& word : arguments.List("RIGHTS")) {
    TALLY_ASSIGN_OR_RETURN(const auto pair, SplitPair(word, "likes=read,increment"));
    if (!rights.emplace(pair.first, ListOf(pair.second)).second) {
      return WrongCall(fmt::format("{} is named twice", Quote(pair.first)));
    }
  }
  const SimpleCall call = {
      .method = "POST",
      .path = "/v1/tokens",
      .body = json::Serialize(json::object{{"name", arguments.Text("NAME")}, {"rights", rights}})};
  if (arguments.Has("--json")) return Show(arguments, call);
  TALLY_ASSIGN_OR_RETURN(const std::string text, Ask(arguments, call));
  TALLY_ASSIGN_OR_RETURN(const json::value token, ParseReply(text));
  Note("Keep this token: it is not shown again.");
  return Print(TerminalSafe(TextAt(token, "token")) + '\n');
}

absl::Status RunToken(const Arguments& arguments) {
  const std::string action = arguments.Text("ACTION");
  if (arguments.Has("NAME") != (action != "list") ||
      arguments.Has("RIGHTS") != (action == "create")) {
    return WrongCall("expected `list`, `create NAME BOARD=RIGHTS...` or `revoke NAME`");
  }
  if (action == "create") return MakeToken(arguments);
  if (action == "revoke") {
    return Show(arguments, {.method = "DELETE",
                            .path = "/v1/tokens/" + PercentEncode(arguments.Text("NAME")),
                            .if_empty = "Revoked."});
  }
  return Show(arguments, {.path = "/v1/tokens",
                          .list = "tokens",
                          .columns = {"name", "rights"},
                          .if_empty = "No tokens but the admin token."});
}

Command TokenCommand() {
  return {
      .name = "token",
      .summary = "List, create or revoke tokens",
      .details = "The rights are read, increment and admin. The board * stands for every board.",
      .parameters = WithServerFlags({
          {.name = "ACTION",
           .help = "What to do",
           .fallback = "list",
           .choices = {"list", "create", "revoke"},
           .optional = true},
          {.name = "NAME", .help = "The token's name", .optional = true},
          {.name = "RIGHTS", .help = "BOARD=RIGHT,...", .optional = true, .repeated = true},
          JsonFlag(),
      }),
      .examples = {"tally token create app likes=read,increment '*=read'",
                   "tally token revoke app"},
      .run = RunToken,
  };
}

Command RecountCommand() {
  return {
      .name = "recount",
      .summary = "Make a board's total agree with counters that others have written",
      .details = "For a board that is mapped onto an app's own documents. Safe under traffic.",
      .parameters = WithServerFlags({BoardParameter(), JsonFlag()}),
      .examples = {"tally recount likes"},
      .run =
          [](const Arguments& arguments) {
            return Show(arguments,
                        {.method = "POST", .path = "/recount", .body = "{}", .columns = {"total"}});
          },
  };
}

}  // namespace

std::vector<Command> AdminCommands() { return {BoardCommand(), TokenCommand(), RecountCommand()}; }

}  // namespace tally::cli
