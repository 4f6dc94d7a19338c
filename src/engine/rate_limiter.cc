#include "engine/rate_limiter.h"

#include <absl/hash/hash.h>

#include <algorithm>

#include "core/string_map.h"

namespace tally {
namespace {

// About 32 MB. Beyond it everyone starts afresh, which is better than refusing everyone.
constexpr std::size_t kMaxAccounts = 400'000;

Allowance MakeAllowance(std::uint64_t visitor, std::string_view board, std::int64_t per_minute,
                        std::string_view what) {
  return {absl::HashOf(visitor, AbslView(board), AbslView(what)), per_minute, what};
}

}  // namespace

Allowance Allowance::Writes(std::uint64_t visitor, std::string_view board,
                            const Settings& settings) {
  return MakeAllowance(visitor, board, settings.public_rate, "increments and undos");
}

Allowance Allowance::Reads(std::uint64_t visitor, std::string_view board,
                           const Settings& settings) {
  return MakeAllowance(visitor, board, std::max<std::int64_t>(10 * settings.public_rate, 1000),
                       "counters read");
}

Allowance Allowance::NewKeys(std::uint64_t visitor, std::string_view board,
                             const Settings& settings) {
  return MakeAllowance(visitor, board, std::max<std::int64_t>(settings.public_rate / 4, 150),
                       "new keys");
}

Allowance Allowance::Guesses(std::uint64_t visitor) {
  return MakeAllowance(visitor, "", 600, "calls with an unknown board or token");
}

absl::Status RateLimiter::Check(const Allowance& allowance, std::int64_t amount,
                                absl::Time now) const {
  Minute minute{.start = now};
  {
    const std::lock_guard lock(mutex_);
    const auto found = accounts_.find(allowance.account);
    if (found != accounts_.end() && !found->second.IsOver(now)) minute = found->second;
  }
  if (minute.spent + amount <= allowance.per_minute) return absl::OkStatus();
  const auto seconds = static_cast<int>(
      absl::ToInt64Seconds(absl::Ceil(minute.start + absl::Minutes(1) - now, absl::Seconds(1))));
  return WithRetryAfter(Error(ErrorCode::kRateLimited,
                              "without a token the limit is {} {} a minute; try again in {} s",
                              allowance.per_minute, allowance.what, seconds),
                        seconds);
}

void RateLimiter::Charge(std::uint64_t account, std::int64_t amount, absl::Time now) {
  const std::lock_guard lock(mutex_);
  if (accounts_.size() >= sweep_at_) {
    absl::erase_if(accounts_, [now](const auto& pair) { return pair.second.IsOver(now); });
    if (accounts_.size() > kMaxAccounts) accounts_.clear();
    sweep_at_ = std::max(kFirstSweep, 2 * accounts_.size());
  }
  Minute& minute = accounts_.try_emplace(account, Minute{.start = now}).first->second;
  if (minute.IsOver(now)) minute = {.start = now};
  minute.spent += amount;
}

}  // namespace tally
