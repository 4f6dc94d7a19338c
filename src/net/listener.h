// A listening TCP socket that hands each connection to a protocol.
#pragma once

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/steady_timer.hpp>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "core/error.h"

namespace tally {

// Bound to the loop's own executor type, which spares each operation a type-erased one.
using Socket =
    boost::asio::basic_stream_socket<boost::asio::ip::tcp, boost::asio::io_context::executor_type>;

// For the loop's thread alone. It must outlive the loop's last turn.
class Listener {
 public:
  // `address` is HOST:PORT or [IPV6]:PORT. A malformed one is kInvalid.
  static absl::StatusOr<std::unique_ptr<Listener>> Open(boost::asio::io_context& loop,
                                                        std::string_view address);
  explicit Listener(boost::asio::io_context& loop) : loop_(loop), acceptor_(loop), pause_(loop) {}

  // Sockets arrive non-blocking, with Nagle's algorithm off.
  void Start(std::function<void(Socket)> on_connection);
  void Stop();

  // As bound, so with the real port.
  [[nodiscard]] std::string address() const;

 private:
  void Accept();

  boost::asio::io_context& loop_;
  boost::asio::ip::tcp::acceptor acceptor_;
  boost::asio::steady_timer pause_;
  std::function<void(Socket)> on_connection_;
};

}  // namespace tally
