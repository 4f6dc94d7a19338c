#include "resp/commands.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "resp/board_commands.h"
#include "resp/connection_commands.h"
#include "resp/key_commands.h"
#include "resp/ranking_commands.h"
#include "resp/server_commands.h"
#include "resp/transaction.h"

namespace tally::resp {
namespace {

using enum Command::Kind;

// Searched in order, so the busiest come first.
constexpr auto kCommands = std::to_array<Command>({
    {.name = "zincrby", .arity = 4, .kind = kWrite, .plan = ZIncrBy},
    {.name = "tally.incr", .arity = -4, .kind = kWrite, .plan = TallyIncr},
    {.name = "incr", .arity = 2, .kind = kWrite, .plan = Incr},
    {.name = "zscore", .arity = 3, .kind = kRead, .plan = ZScore},
    {.name = "get", .arity = 2, .kind = kRead, .plan = Get},
    {.name = "incrby", .arity = 3, .kind = kWrite, .plan = IncrBy},
    {.name = "zrevrank", .arity = -3, .kind = kQuery, .plan = ZRevRank},
    {.name = "zrevrange", .arity = -4, .kind = kQuery, .plan = ZRevRange},
    {.name = "zrank", .arity = -3, .kind = kQuery, .plan = ZRank},
    {.name = "zrange", .arity = -4, .kind = kQuery, .plan = ZRange},
    {.name = "zadd", .arity = -4, .kind = kWrite, .plan = ZAdd},
    {.name = "zmscore", .arity = -3, .kind = kRead, .plan = ZMScore},
    {.name = "zcard", .arity = 2, .kind = kRead, .plan = ZCard},
    {.name = "zrem", .arity = -3, .kind = kWrite, .plan = ZRem},
    {.name = "decr", .arity = 2, .kind = kWrite, .plan = Decr},
    {.name = "decrby", .arity = 3, .kind = kWrite, .plan = DecrBy},
    {.name = "set", .arity = -3, .kind = kWrite, .plan = Set},
    {.name = "mget", .arity = -2, .kind = kRead, .plan = MGet, .many_keys = true},
    {.name = "del", .arity = -2, .kind = kWrite, .plan = Del, .many_keys = true},
    {.name = "exists", .arity = -2, .kind = kRead, .plan = Exists, .many_keys = true},
    {.name = "multi", .arity = 1, .kind = kTransaction, .plan = Multi},
    {.name = "exec", .arity = 1, .kind = kTransaction, .plan = Exec},
    {.name = "discard", .arity = 1, .kind = kTransaction, .plan = Discard},
    {.name = "ping", .arity = -1, .kind = kLocal, .plan = Ping},
    {.name = "echo", .arity = 2, .kind = kLocal, .plan = Echo},
    {.name = "select", .arity = 2, .kind = kLocal, .plan = Select},
    {.name = "info", .arity = -1, .kind = kLocal, .plan = Info},
    {.name = "client", .arity = -2, .kind = kLocal, .plan = ClientCommand},
    {.name = "config", .arity = -2, .kind = kLocal, .plan = Config},
    {.name = "command", .arity = -1, .kind = kLocal, .plan = DescribeCommands},
    {.name = "auth", .arity = -2, .kind = kLogin, .plan = Auth},
    {.name = "hello", .arity = -1, .kind = kLogin, .plan = Hello},
    {.name = "reset", .arity = 1, .kind = kLeave, .plan = Reset},
    {.name = "quit", .arity = -1, .kind = kLeave, .plan = Quit},
});

// What to do instead of the commands that counting code is most likely to try.
struct Advice {
  std::array<std::string_view, 6> commands;
  std::string_view text;
};

constexpr auto kAdvice = std::to_array<Advice>({
    {{"expire", "pexpire", "expireat", "setex", "psetex", "ttl"},
     "counts in Tally never expire; a board's windows setting counts by day, week or month"},
    {{"eval", "evalsha", "script", "fcall", "watch"},
     "Tally runs no scripts and has no WATCH; TALLY.INCR counts once for each ID or USER"},
    {{"incrbyfloat"}, "counts in Tally are whole numbers"},
    {{"hincrby", "hget", "hset", "hgetall"}, "Tally has no hashes; use ZINCRBY and ZSCORE"},
    {{"keys", "scan", "zscan"}, "use `tally board` to list boards and `tally export` for keys"},
});

}  // namespace

std::span<const Command> AllCommands() { return kCommands; }

const Command* FindCommand(std::string_view name) {
  for (const Command& command : kCommands) {
    if (Is(name, command.name)) return &command;
  }
  return nullptr;
}

std::string UnknownCommandError(Words words) {
  std::string shown;
  for (const std::string_view word : words.subspan(1)) {
    if (shown.size() >= kShownBytes) break;
    shown += fmt::format("'{}' ", word.substr(0, kShownBytes - shown.size()));
  }
  const auto is_asked = [&](std::string_view name) { return !name.empty() && Is(words[0], name); };
  for (const Advice& advice : kAdvice) {
    if (std::ranges::any_of(advice.commands, is_asked)) shown += fmt::format("({})", advice.text);
  }
  return fmt::format("ERR unknown command '{}', with args beginning with: {}",
                     words[0].substr(0, kShownBytes), shown);
}

std::string UnknownSubcommandError(std::string_view word, std::string_view known) {
  return fmt::format("ERR unknown subcommand '{}'. Tally has {}.", word.substr(0, kShownBytes),
                     known);
}

std::string ArityError(std::string_view name) {
  return fmt::format("ERR wrong number of arguments for '{}' command", name);
}

}  // namespace tally::resp
