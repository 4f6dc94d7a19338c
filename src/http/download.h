// Carries a long reply from the worker that writes it to the loop, one piece at a time.
#pragma once

#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "http/exchange.h"
#include "http/workers.h"

namespace tally::http {

class Download : public std::enable_shared_from_this<Download> {
 public:
  // Blocks while the client is behind, and fails once it has gone.
  using Write = std::function<absl::Status(std::string_view)>;

  // For a Render: runs `produce` on one of the workers. If it fails before it writes, the reply is
  // that error; if later, the body is cut off.
  static void Start(Exchange& exchange, Workers& workers, std::string_view content_type,
                    std::function<absl::Status(const Write&)> produce);

 private:
  class Reader;

  absl::Status Put(std::string_view piece, const Workers& workers);
  void Announce();

  // For the loop's thread alone.
  std::function<void(const absl::Status&)> begin_reply_;
  std::function<void()> on_more_;
  std::optional<absl::Status> outcome_;

  std::mutex mutex_;
  std::condition_variable taken_;
  std::string piece_;
  bool abandoned_ = false;
};

}  // namespace tally::http
