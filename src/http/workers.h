// Threads for work that blocks, with a bounded queue. They start when first needed.
#pragma once

#include <atomic>
#include <boost/asio/io_context.hpp>
#include <boost/asio/thread_pool.hpp>
#include <cstddef>
#include <functional>
#include <optional>

#include "core/error.h"

namespace tally::http {

// For the loop's thread alone, but for stopping(). Destroying it waits for the work under way.
class Workers {
 public:
  Workers(boost::asio::io_context& loop, std::size_t threads, std::size_t max_jobs)
      : loop_(loop), threads_(threads), max_jobs_(max_jobs) {}
  ~Workers();
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;

  // Runs `work` on a thread, then `done` with its outcome on the loop. If too much is under way,
  // `done` gets kUnavailable instead, also in a later turn.
  void Run(std::function<absl::Status()> work, std::function<void(const absl::Status&)> done);

  // Work that waits for long should look at this now and then.
  [[nodiscard]] bool stopping() const { return stopping_; }

 private:
  boost::asio::io_context& loop_;
  const std::size_t threads_;
  const std::size_t max_jobs_;
  std::atomic<std::size_t> jobs_ = 0;
  std::atomic<bool> stopping_ = false;
  std::optional<boost::asio::thread_pool> pool_;
};

}  // namespace tally::http
