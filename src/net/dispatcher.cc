#include "net/dispatcher.h"

#include <boost/asio/post.hpp>
#include <utility>

namespace tally {

void Dispatcher::Submit(Call& call, std::shared_ptr<void> owner) {
  call.owner_ = std::move(owner);
  gathered_.push_back(&call);
  if (gathered_.size() > 1) return;
  // This runs after the handlers that are ready now, which may each add a request.
  boost::asio::post(loop_, [this] {
    engine_.Submit(gathered_, *this);
    gathered_.clear();
  });
}

void Dispatcher::Deliver(std::span<Request* const> requests) {
  boost::asio::post(loop_, [answered = std::vector(requests.begin(), requests.end())] {
    for (Request* request : answered) {
      auto* call = static_cast<Call*>(request);
      const std::shared_ptr<void> owner = std::move(call->owner_);
      call->OnAnswer();
    }
  });
}

}  // namespace tally
