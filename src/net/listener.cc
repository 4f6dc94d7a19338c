#include "net/listener.h"

#include <absl/strings/numbers.h>
#include <spdlog/spdlog.h>

#include <chrono>
#include <cstdint>
#include <limits>
#include <sstream>

#include "core/string_map.h"

namespace tally {

using boost::asio::ip::tcp;

absl::StatusOr<std::unique_ptr<Listener>> Listener::Open(boost::asio::io_context& loop,
                                                         std::string_view address) {
  const std::size_t colon = address.rfind(':');
  std::uint32_t port = 0;
  if (colon == std::string_view::npos || colon == 0 ||
      !absl::SimpleAtoi(AbslView(address.substr(colon + 1)), &port) ||
      port > std::numeric_limits<std::uint16_t>::max()) {
    return Error(ErrorCode::kInvalid, "cannot listen on \"{}\": write HOST:PORT, as in {}", address,
                 "127.0.0.1:8259, 0.0.0.0:8259 or [::]:8259");
  }
  std::string_view host = address.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);

  auto listener = std::make_unique<Listener>(loop);
  try {
    const tcp::endpoint endpoint =
        *tcp::resolver(loop).resolve(host, std::to_string(port), tcp::resolver::passive).begin();
    listener->acceptor_.open(endpoint.protocol());
    listener->acceptor_.set_option(tcp::acceptor::reuse_address(true));
    listener->acceptor_.bind(endpoint);
    listener->acceptor_.listen();
  } catch (const boost::system::system_error& error) {
    return Error(ErrorCode::kUnavailable, "cannot listen on {}: {}; choose another address",
                 address, error.code().message());
  }
  return listener;
}

void Listener::Start(std::function<void(Socket)> on_connection) {
  on_connection_ = std::move(on_connection);
  Accept();
}

void Listener::Stop() {
  acceptor_.close();
  pause_.cancel();
}

std::string Listener::address() const {
  std::ostringstream text;
  text << acceptor_.local_endpoint();
  return text.str();
}

void Listener::Accept() {
  acceptor_.async_accept(
      loop_.get_executor(), [this](boost::system::error_code error, Socket socket) {
        if (!acceptor_.is_open()) return;
        if (error) {
          // Out of descriptors, most likely. Accepting again at once would spin.
          spdlog::warn("cannot accept a connection: {}", error.message());
          pause_.expires_after(std::chrono::milliseconds(250));
          pause_.async_wait([this](boost::system::error_code cancelled) {
            if (!cancelled) Accept();
          });
          return;
        }
        // Either fails only if the peer has already gone.
        if (!socket.set_option(tcp::no_delay(true), error) && !socket.non_blocking(true, error)) {
          on_connection_(std::move(socket));
        }
        Accept();
      });
}

}  // namespace tally
