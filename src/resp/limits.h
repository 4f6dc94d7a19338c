// Every bound on a Redis connection. docs/redis.md lists them for users.
#pragma once

#include <cstddef>

namespace tally::resp {

// What one command may be made of. Past either, the stream is not followed any further.
struct CommandLimits {
  std::size_t words = 0;
  std::size_t bytes = 0;
};
inline constexpr CommandLimits kLimitsBeforeAuth = {.words = 10, .bytes = 16U << 10U};
inline constexpr CommandLimits kLimitsAfterAuth = {.words = 250'000, .bytes = 16U << 20U};
inline constexpr std::size_t kMaxInlineBytes = 64U << 10U;

// A pipeline is cut into requests of about this many commands or operations.
inline constexpr std::size_t kPipelineItems = 4096;
// One command or one transaction cannot be cut.
inline constexpr std::size_t kMaxOperations = 100'000;
inline constexpr std::size_t kMaxQueuedCommands = 100'000;
inline constexpr std::size_t kMaxQueuedBytes = 16U << 20U;

inline constexpr std::size_t kMaxClientNameBytes = 200;
inline constexpr int kMaxFailedLogins = 10;

// Some clients send a whole pipeline before they read a reply, so replies must be able to pile up.
// Past these, a connection's commands wait until its replies have been read.
inline constexpr std::size_t kMaxUnsentBytes = 64U << 20U;
inline constexpr std::size_t kMaxUnsentBytesOfAll = 256U << 20U;

inline constexpr int kLoginSeconds = 60;
// How long replies may lie unread while nothing else happens on their connection.
inline constexpr int kUnreadSeconds = 30;
// How long a closing connection waits for the client to take its last replies and hang up.
inline constexpr int kLingerSeconds = 2;

}  // namespace tally::resp
