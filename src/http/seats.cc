#include "http/seats.h"

namespace tally::http {

Seat Seats::Take(const Address& address) {
  if (address.loopback() || proxies_.Contains(address)) return {};
  Seat seat{.kind = Seat::Kind::kRefused, .network = std::string(address.network())};
  Taken& taken = taken_[seat.network];
  if (taken.held < per_address_) {
    ++taken.held;
    seat.kind = Seat::Kind::kHeld;
  } else if (taken.trials < trials_per_address_) {
    ++taken.trials;
    seat.kind = Seat::Kind::kTrial;
  }
  return seat;
}

void Seats::Release(Seat& seat) {
  if (seat.kind == Seat::Kind::kHeld || seat.kind == Seat::Kind::kTrial) {
    Taken& taken = taken_[seat.network];
    --(seat.kind == Seat::Kind::kHeld ? taken.held : taken.trials);
    if (taken.held == 0 && taken.trials == 0) taken_.erase(seat.network);
  }
  seat.kind = Seat::Kind::kExempt;
}

absl::Status Seats::Refusal() const {
  return WithRetryAfter(
      Error(ErrorCode::kRateLimited, "this address has {} connections open; close some of them",
            per_address_),
      5);
}

}  // namespace tally::http
