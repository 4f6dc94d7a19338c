#include "http/workers.h"

#include <boost/asio/post.hpp>
#include <utility>

namespace tally::http {

Workers::~Workers() { stopping_ = true; }

void Workers::Run(std::function<absl::Status()> work,
                  std::function<void(const absl::Status&)> done) {
  if (jobs_ >= max_jobs_) {
    boost::asio::post(loop_, [done = std::move(done)] {
      done(Error(ErrorCode::kUnavailable, "too many such requests are under way; try again soon"));
    });
    return;
  }
  ++jobs_;
  if (!pool_) pool_.emplace(threads_);
  boost::asio::post(*pool_, [this, work = std::move(work), done = std::move(done)]() mutable {
    absl::Status outcome = work();
    --jobs_;
    boost::asio::post(loop_,
                      [done = std::move(done), outcome = std::move(outcome)] { done(outcome); });
  });
}

}  // namespace tally::http
