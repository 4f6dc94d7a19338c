// The number that Tally is trusted with, and the limits on what surrounds it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

namespace tally {

using Count = std::int64_t;

inline constexpr std::size_t kMaxBoardNameBytes = 64;
inline constexpr std::size_t kMaxKeyBytes = 1000;
inline constexpr std::size_t kMaxTitleBytes = 1000;
inline constexpr std::size_t kMaxIdBytes = 200;
inline constexpr std::size_t kMaxUserBytes = 200;
inline constexpr std::size_t kMinPublicUserBytes = 22;
inline constexpr std::size_t kMaxBodyBytes = 1U << 20U;
// Items in one batch, read or page over HTTP, with a token and without.
inline constexpr std::size_t kMaxItems = 1000;
inline constexpr std::size_t kMaxPublicItems = 100;
// Counters that the Range operations of one request may list.
inline constexpr std::size_t kMaxRangeItems = 100'000;

// Both refuse to wrap: a total that silently turns negative is worse than an error.
inline std::optional<Count> CheckedAdd(Count count, Count delta) {
  Count sum = 0;
  if (__builtin_add_overflow(count, delta, &sum)) return std::nullopt;
  return sum;
}

inline std::optional<Count> CheckedSubtract(Count count, Count delta) {
  Count difference = 0;
  if (__builtin_sub_overflow(count, delta, &difference)) return std::nullopt;
  return difference;
}

}  // namespace tally
