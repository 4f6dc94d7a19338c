#include "resp/server_commands.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <string>
#include <vector>

namespace tally::resp {
namespace {

struct InfoField {
  std::string_view section;
  std::string_view title;  // On a section's first field.
  std::string_view name;
  std::string_view value;
};

constexpr auto kInfo = std::to_array<InfoField>({
    {"server", "Server", "redis_version", kRedisVersion},
    {"server", "", "server_name", "tally"},
    {"server", "", "redis_mode", "standalone"},
    {"memory", "Memory", "maxmemory_policy", "noeviction"},
    // The port opens only once the store is ready.
    {"persistence", "Persistence", "loading", "0"},
    {"replication", "Replication", "role", "master"},
    {"cluster", "Cluster", "cluster_enabled", "0"},
});

struct Parameter {
  std::string_view name;
  std::string_view value;
};

// The settings under which Redis would behave as Tally does.
constexpr auto kParameters = std::to_array<Parameter>({
    {"appendonly", "yes"},
    {"appendfsync", "always"},
    {"save", ""},
    {"databases", "1"},
    {"maxmemory-policy", "noeviction"},
    {"timeout", "0"},
});

bool Names(Words words, std::string_view name) {
  return std::ranges::any_of(words, [&](std::string_view word) { return Is(word, name); });
}

void Describe(const Command& command, Writer& out) {
  using enum Command::Kind;
  const bool has_keys = command.kind == kWrite || command.kind == kRead || command.kind == kQuery;
  out.Array(6);
  out.Bulk(command.name);
  out.Integer(command.arity);
  out.Array(has_keys ? 1 : 0);
  if (has_keys) out.Append(command.kind == kWrite ? "+write\r\n" : "+readonly\r\n");
  const int first_key = has_keys ? 1 : 0;
  const int step = first_key;
  for (const int number : {first_key, command.many_keys ? -1 : first_key, step}) {
    out.Integer(number);
  }
}

}  // namespace

void Ping(Words words, Plan& plan, Client& /*client*/) {
  if (words.size() > 2) return plan.reply().Error(ArityError("ping"));
  words.size() == 2 ? plan.reply().Bulk(words[1]) : plan.reply().Append("+PONG\r\n");
}

void Echo(Words words, Plan& plan, Client& /*client*/) { plan.reply().Bulk(words[1]); }

void Info(Words words, Plan& plan, Client& /*client*/) {
  const Words asked = words.subspan(1);
  const bool all =
      asked.empty() || Names(asked, "all") || Names(asked, "default") || Names(asked, "everything");
  std::string text;
  for (const InfoField& field : kInfo) {
    if (!all && !Names(asked, field.section)) continue;
    if (!field.title.empty())
      text += fmt::format("{}# {}\r\n", text.empty() ? "" : "\r\n", field.title);
    text += fmt::format("{}:{}\r\n", field.name, field.value);
  }
  plan.reply().Text(text);
}

void Config(Words words, Plan& plan, Client& /*client*/) {
  Writer& out = plan.reply();
  if (!Is(words[1], "get")) return out.Error(UnknownSubcommandError(words[1], "CONFIG GET"));
  const Words asked = words.subspan(2);
  if (asked.empty()) return out.Error(ArityError("config|get"));
  std::vector<Parameter> found;
  for (const Parameter& parameter : kParameters) {
    if (Names(asked, parameter.name) || Names(asked, "*")) found.push_back(parameter);
  }
  out.Map(found.size());
  for (const Parameter& parameter : found) {
    out.Bulk(parameter.name);
    out.Bulk(parameter.value);
  }
}

void DescribeCommands(Words words, Plan& plan, Client& /*client*/) {
  Writer& out = plan.reply();
  if (words.size() > 1) {
    // After an error for COMMAND DOCS, redis-cli uses the help that it has built in.
    if (!Is(words[1], "count")) return out.Error(UnknownSubcommandError(words[1], "COMMAND COUNT"));
    return out.Integer(std::ssize(AllCommands()));
  }
  out.Array(AllCommands().size());
  for (const Command& command : AllCommands()) Describe(command, out);
}

}  // namespace tally::resp
