#pragma once

#include <absl/time/time.h>

#include <cstdint>

#include "core/count.h"
#include "core/environment.h"
#include "store/google/layout.h"
#include "store/google_api/database.h"

namespace tally::google {

// What every part of the protocol works with. It has no thread and never sleeps, so a simulation
// can run it step by step.
struct Context {
  Database& database;
  Layout layout;
  Environment environment;
  // How long a document should be left alone between writes.
  absl::Duration rest = absl::Seconds(1);
  // How many documents a mapping reads before it leaves the rest to a recount.
  std::size_t mapping_reads = 20'000;

  // Positive.
  [[nodiscard]] std::int64_t NewId() const {
    return static_cast<std::int64_t>(environment.random() >> 1U) | 1;
  }
};

// Shards and shares of a total may pass the limits that their sum keeps to. Wrapping round leaves
// that sum exact.
inline Count WrapAdd(Count a, Count b) {
  return static_cast<Count>(static_cast<std::uint64_t>(a) + static_cast<std::uint64_t>(b));
}

inline Count WrapSubtract(Count a, Count b) {
  return static_cast<Count>(static_cast<std::uint64_t>(a) - static_cast<std::uint64_t>(b));
}

}  // namespace tally::google
