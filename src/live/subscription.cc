#include "live/subscription.h"

#include <utility>

#include "live/hub.h"

namespace tally::live {

Subscription::~Subscription() { hub_.Unsubscribe(*this); }

void Subscription::TakeEvents(std::string& out, std::size_t enough) {
  if (!started_ || ended_) return;
  for (std::size_t left = places_.size(); left > 0 && out.size() < enough; --left) {
    Place& place = places_[next_place_];
    next_place_ = (next_place_ + 1) % places_.size();
    const std::uint64_t version = place.channel->version;
    if (std::exchange(place.version, version) != version) out += place.channel->event;
  }
}

}  // namespace tally::live
