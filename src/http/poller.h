// Says which sockets are ready, as one source of the event loop.
//
// Asio's own reads try the socket first, which for a request and its reply makes a third system
// call, and need a buffer for each waiting connection. With readiness alone there are two calls,
// and all connections read into one buffer.
#pragma once

#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <cstdint>

#include "core/error.h"

namespace tally::http {

// For the loop's thread alone.
class Poller {
 public:
  class Handler {
   public:
    virtual ~Handler() = default;
    // With epoll's bits, for as long as they hold. It may be called once more in the turn in which
    // its socket was closed.
    virtual void OnReady(std::uint32_t events) = 0;
  };

  explicit Poller(boost::asio::io_context& loop) : epoll_(loop) {}

  absl::Status Open();

  // Closing a socket removes it. Adding fails when the system is out of resources.
  [[nodiscard]] bool Add(int socket, std::uint32_t events, Handler& handler);
  void Change(int socket, std::uint32_t events, Handler& handler);

 private:
  bool Control(int operation, int socket, std::uint32_t events, Handler& handler);
  void Wait();

  boost::asio::posix::stream_descriptor epoll_;
};

}  // namespace tally::http
