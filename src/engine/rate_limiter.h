// What each caller without a token has spent in the minute since its first call. It keeps hashes,
// never an address, and only in memory. Safe from any thread.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/time/time.h>

#include <cstdint>
#include <mutex>
#include <string_view>

#include "core/error.h"
#include "core/settings.h"

namespace tally {

// One thing that one visitor may do so often a minute.
struct Allowance {
  std::uint64_t account = 0;
  std::int64_t per_minute = 0;
  std::string_view what;

  static Allowance Writes(std::uint64_t visitor, std::string_view board, const Settings& settings);
  static Allowance Reads(std::uint64_t visitor, std::string_view board, const Settings& settings);
  static Allowance NewKeys(std::uint64_t visitor, std::string_view board, const Settings& settings);
  // Of boards and tokens that are not known to exist, each of which costs a shared store a read.
  static Allowance Guesses(std::uint64_t visitor);
};

class RateLimiter {
 public:
  // kRateLimited, with when to retry, if that much more would pass the allowance.
  [[nodiscard]] absl::Status Check(const Allowance& allowance, std::int64_t amount,
                                   absl::Time now) const;
  void Charge(std::uint64_t account, std::int64_t amount, absl::Time now);

 private:
  struct Minute {
    absl::Time start;
    std::int64_t spent = 0;

    [[nodiscard]] bool IsOver(absl::Time now) const {
      return absl::AbsDuration(now - start) >= absl::Minutes(1);
    }
  };
  static constexpr std::size_t kFirstSweep = 1024;

  mutable std::mutex mutex_;
  absl::flat_hash_map<std::uint64_t, Minute> accounts_;
  std::size_t sweep_at_ = kFirstSweep;
};

}  // namespace tally
