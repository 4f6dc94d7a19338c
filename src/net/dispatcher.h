// Carries requests from the event loop to the engine and back, a whole turn of the loop at a time,
// so that the threads meet once for many requests.
#pragma once

#include <boost/asio/io_context.hpp>
#include <memory>
#include <vector>

#include "engine/engine.h"

namespace tally {

// A request with what to do when it comes back.
class Call : public Request {
 public:
  virtual ~Call() = default;
  // On the loop's thread, with the results in place. It may submit this call again.
  virtual void OnAnswer() = 0;

 private:
  friend class Dispatcher;
  std::shared_ptr<void> owner_;
};

// For the loop's thread alone. The engine must be stopped before this is destroyed.
class Dispatcher final : private Inbox {
 public:
  Dispatcher(boost::asio::io_context& loop, Engine& engine) : loop_(loop), engine_(engine) {}

  // `owner` keeps the call alive, and is held until OnAnswer has returned.
  void Submit(Call& call, std::shared_ptr<void> owner);

  [[nodiscard]] boost::asio::io_context& loop() const { return loop_; }
  [[nodiscard]] Engine& engine() const { return engine_; }

 private:
  void Deliver(std::span<Request* const> requests) override;

  boost::asio::io_context& loop_;
  Engine& engine_;
  std::vector<Request*> gathered_;
};

}  // namespace tally
