#include "http/poller.h"

#include <sys/epoll.h>

#include <array>
#include <cerrno>
#include <system_error>

namespace tally::http {

absl::Status Poller::Open() {
  const int descriptor = epoll_create1(EPOLL_CLOEXEC);
  if (descriptor < 0) {
    return Error(ErrorCode::kUnavailable, "cannot watch sockets: {}",
                 std::generic_category().message(errno));
  }
  epoll_.assign(descriptor);
  Wait();
  return absl::OkStatus();
}

bool Poller::Add(int socket, std::uint32_t events, Handler& handler) {
  return Control(EPOLL_CTL_ADD, socket, events, handler);
}

void Poller::Change(int socket, std::uint32_t events, Handler& handler) {
  TALLY_CHECK(Control(EPOLL_CTL_MOD, socket, events, handler));
}

bool Poller::Control(int operation, int socket, std::uint32_t events, Handler& handler) {
  epoll_event event{.events = events, .data = {.ptr = &handler}};
  return epoll_ctl(epoll_.native_handle(), operation, socket, &event) == 0;
}

void Poller::Wait() {
  epoll_.async_wait(epoll_.wait_read, [this](boost::system::error_code cancelled) {
    if (cancelled) return;
    std::array<epoll_event, 256> ready;
    const int count = epoll_wait(epoll_.native_handle(), ready.data(), ready.size(), 0);
    for (int i = 0; i < count; ++i) {
      static_cast<Handler*>(ready[i].data.ptr)->OnReady(ready[i].events);
    }
    Wait();
  });
}

}  // namespace tally::http
