// The table of commands, which dispatch, arity checks, access and COMMAND all read.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "resp/client.h"
#include "resp/parser.h"
#include "resp/plan.h"

namespace tally::resp {

struct Command {
  enum class Kind : std::uint8_t {
    kWrite,
    kRead,         // Sees the writes before it in its request, and none after.
    kQuery,        // Sees all the writes of its request.
    kLocal,        // Needs no engine.
    kTransaction,  // Is never queued.
    kLogin,        // Needs no token. It changes who asks or how replies look, so it runs alone.
    kLeave,        // Like kLogin, but also allowed after MULTI.
  };

  std::string_view name;
  // As in Redis: how many words, the name included, or at least how many if negative.
  int arity = 0;
  Kind kind = Kind::kLocal;
  // Adds one reply to the plan. The words fit the arity and outlive the plan's request.
  void (*plan)(Words words, Plan& plan, Client& client) = nullptr;
  bool many_keys = false;  // Every argument is a key.

  [[nodiscard]] bool Takes(Words words) const {
    return arity < 0 ? std::ssize(words) >= -arity : std::ssize(words) == arity;
  }
};

std::span<const Command> AllCommands();
// Null if there is none.
const Command* FindCommand(std::string_view name);

// How much of a client's words an error repeats.
inline constexpr std::size_t kShownBytes = 128;

std::string UnknownCommandError(Words words);
std::string UnknownSubcommandError(std::string_view word, std::string_view known);
std::string ArityError(std::string_view name);

}  // namespace tally::resp
