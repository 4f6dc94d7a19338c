// The bounds on what HTTP clients can make this server hold or wait for. Those on bodies and items
// are in core/count.h.
#pragma once

#include <cstddef>

namespace tally::http {

// The request line and the header fields together.
inline constexpr std::size_t kMaxHeadBytes = 64U << 10U;
inline constexpr std::size_t kMaxJsonDepth = 8;
// Values in one body. A full batch has about 7,000.
inline constexpr std::size_t kMaxJsonValues = 20'000;

// Pipelined requests of one connection that run together. Reads have the larger replies.
inline constexpr std::size_t kMaxPipelinedWrites = 256;
inline constexpr std::size_t kMaxPipelinedReads = 16;
// A connection with this much unsent takes no further request.
inline constexpr std::size_t kMaxBacklogBytes = 256U << 10U;
// Over all connections: bytes that wait for a client, and bytes of requests that wait for the
// store.
inline constexpr std::size_t kMaxBufferedBytes = 128U << 20U;
inline constexpr std::size_t kMaxRunningBytes = 64U << 20U;

inline constexpr int kHeadSeconds = 20;
inline constexpr int kBodySeconds = 30;
inline constexpr int kSendSeconds = 60;  // Without the client taking a byte.
// Longer than proxies keep an idle connection, so that they are the ones to close it.
inline constexpr int kIdleSeconds = 125;
inline constexpr int kLingerSeconds = 5;
inline constexpr int kHeartbeatSeconds = 15;

}  // namespace tally::http
