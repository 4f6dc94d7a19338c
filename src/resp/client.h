// What a connection remembers between commands.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "resp/limits.h"

namespace tally::resp {

// What AUTH or HELLO asks for. None of it takes effect unless the token is good.
struct Login {
  std::string token;
  std::optional<std::string> name;
  bool resp3 = false;
  bool hello = false;
};

// The commands since MULTI, as they were sent.
struct Queue {
  std::string bytes;
  std::size_t commands = 0;
  bool failed = false;  // One was refused, so EXEC runs none.
};

struct Client {
  std::int64_t id = 0;
  std::string token;  // Empty until a login succeeds.
  std::string name;
  bool resp3 = false;
  std::optional<Login> login;  // While the engine checks it.
  int failed_logins = 0;
  std::optional<Queue> queue;
  bool leaving = false;  // No further command is read.

  [[nodiscard]] bool authenticated() const { return !token.empty(); }
  [[nodiscard]] const CommandLimits& limits() const {
    return authenticated() ? kLimitsAfterAuth : kLimitsBeforeAuth;
  }
};

}  // namespace tally::resp
