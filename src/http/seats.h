// Keeps one address from taking all connections. Whether a connection is a token holder's shows
// only with its first request, so one past the limit gets a trial, of which there is a limit too.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "core/string_map.h"
#include "http/address.h"

namespace tally::http {

struct Seat {
  enum class Kind : std::uint8_t { kExempt, kHeld, kTrial, kRefused };

  Kind kind = Kind::kExempt;
  std::string network;
};

class Seats {
 public:
  Seats(const TrustedProxies& proxies, std::size_t per_address, std::size_t trials_per_address)
      : proxies_(proxies), per_address_(per_address), trials_per_address_(trials_per_address) {}

  Seat Take(const Address& address);
  // Leaves it exempt.
  void Release(Seat& seat);

  // For a caller who gets no seat.
  [[nodiscard]] absl::Status Refusal() const;

 private:
  struct Taken {
    std::size_t held = 0;
    std::size_t trials = 0;
  };

  const TrustedProxies& proxies_;
  const std::size_t per_address_;
  const std::size_t trials_per_address_;
  StringMap<Taken> taken_;
};

}  // namespace tally::http
