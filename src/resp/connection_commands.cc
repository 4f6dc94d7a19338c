#include "resp/connection_commands.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/error.h"
#include "resp/numbers.h"
#include "resp/server_commands.h"

namespace tally::resp {
namespace {

constexpr std::string_view kWrongPass =
    "WRONGPASS invalid username-password pair or user is disabled.";

// Writes an error and gives true unless the name is good.
bool RefuseClientName(std::string_view name, Writer& out) {
  if (name.size() > kMaxClientNameBytes) {
    out.Error(fmt::format("ERR Client names hold at most {} bytes.", kMaxClientNameBytes));
  } else if (std::ranges::any_of(name, [](char letter) { return letter < '!' || letter > '~'; })) {
    out.Error("ERR Client names cannot contain spaces, newlines or special characters.");
  } else {
    return false;
  }
  return true;
}

void Welcome(Login login, Client& client, Writer& out) {
  client.token = std::move(login.token);
  if (login.name) client.name = *std::move(login.name);
  client.resp3 = login.resp3;
  out.set_resp3(client.resp3);
  if (!login.hello) return out.Ok();
  out.Map(7);
  for (const std::string_view word : {"server", "tally", "version"}) out.Bulk(word);
  out.Bulk(kRedisVersion);
  out.Bulk("proto");
  out.Integer(client.resp3 ? 3 : 2);
  out.Bulk("id");
  out.Integer(client.id);
  for (const std::string_view word : {"mode", "standalone", "role", "master", "modules"}) {
    out.Bulk(word);
  }
  out.Array(0);
}

void StartLogin(Login login, Plan& plan, Client& client) {
  // To the engine, no token means the public.
  if (login.token.empty()) return plan.reply().Error(kWrongPass);
  client.login = std::move(login);
  plan.Add<Authorize>({});
}

}  // namespace

// A token says who its holder is, so the user name that may come before it is not looked at.
void Auth(Words words, Plan& plan, Client& client) {
  if (words.size() > 3) return plan.reply().Error(kSyntaxError);
  StartLogin({.token = std::string(words.back()), .resp3 = client.resp3}, plan, client);
}

void Hello(Words words, Plan& plan, Client& client) {
  Writer& out = plan.reply();
  Login login = {.token = client.token, .resp3 = client.resp3, .hello = true};
  if (words.size() > 1) {
    const std::optional<std::int64_t> version = ParseInteger(words[1]);
    if (!version) return out.Error("ERR Protocol version is not an integer or out of range");
    if (*version != 2 && *version != 3) return out.Error("NOPROTO unsupported protocol version");
    login.resp3 = *version == 3;
  }
  bool has_token = false;
  for (std::size_t i = 2; i < words.size(); ++i) {
    if (Is(words[i], "auth") && i + 2 < words.size()) {
      login.token = words[i += 2];
      has_token = true;
    } else if (Is(words[i], "setname") && i + 1 < words.size()) {
      if (RefuseClientName(words[++i], out)) return;
      login.name = words[i];
    } else {
      return out.Error(
          fmt::format("ERR Syntax error in HELLO option '{}'", words[i].substr(0, kShownBytes)));
    }
  }
  if (has_token) return StartLogin(std::move(login), plan, client);
  if (client.authenticated()) return Welcome(std::move(login), client, out);
  out.Error(
      "NOAUTH HELLO must be called with the client already authenticated, or as HELLO "
      "<proto> AUTH default <token>");
}

void FinishLogin(const absl::Status& verdict, Client& client, Writer& out) {
  Login login = *std::exchange(client.login, std::nullopt);
  if (verdict.ok()) return Welcome(std::move(login), client, out);
  if (CodeOf(verdict) != ErrorCode::kUnauthorized) return out.Error(verdict);
  out.Error(kWrongPass);
  if (++client.failed_logins == kMaxFailedLogins) client.leaving = true;
}

void ClientCommand(Words words, Plan& plan, Client& client) {
  Writer& out = plan.reply();
  if (Is(words[1], "setname")) {
    if (words.size() != 3) return out.Error(ArityError("client|setname"));
    if (RefuseClientName(words[2], out)) return;
    client.name = words[2];
    out.Ok();
  } else if (Is(words[1], "getname")) {
    if (words.size() != 2) return out.Error(ArityError("client|getname"));
    client.name.empty() ? out.Null() : out.Bulk(client.name);
  } else if (Is(words[1], "id")) {
    words.size() == 2 ? out.Integer(client.id) : out.Error(ArityError("client|id"));
  } else if (Is(words[1], "setinfo")) {
    // Only CLIENT LIST would show a library's name and version.
    words.size() == 4 ? out.Ok() : out.Error(ArityError("client|setinfo"));
  } else {
    out.Error(UnknownSubcommandError(words[1], "CLIENT ID, GETNAME, SETNAME and SETINFO"));
  }
}

void Select(Words words, Plan& plan, Client& /*client*/) {
  const std::optional<std::int64_t> index = ParseInteger(words[1]);
  if (!index) return plan.reply().Error(kNotAnInteger);
  *index == 0 ? plan.reply().Ok() : plan.reply().Error("ERR DB index is out of range");
}

void Reset(Words /*words*/, Plan& plan, Client& client) {
  client = {.id = client.id, .failed_logins = client.failed_logins};
  plan.reply().Append("+RESET\r\n");
}

void Quit(Words /*words*/, Plan& plan, Client& client) {
  client.leaving = true;
  plan.reply().Ok();
}

}  // namespace tally::resp
