#include "http/connection.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <boost/asio/post.hpp>
#include <cerrno>
#include <utility>

#include "http/limits.h"

namespace tally::http {
namespace {

// Without it the kernel would keep megabytes of outdated events for a reader that has paused.
constexpr int kUnsentStreamBytes = 16 << 10;

bool WouldBlock() { return errno == EAGAIN || errno == EINTR; }

}  // namespace

Connection::Connection(Site& site, Wire& wire, int socket, const Address& peer, Seat seat)
    : wire_(wire),
      loop_(site.services.dispatcher.loop()),
      socket_(socket),
      pipeline_(site, *this, peer, std::move(seat), [this] { Advance(); }) {}

void Connection::Start() {
  awaited_ = EPOLLIN;
  if (!wire_.poller.Add(socket_, awaited_, *this)) Close();
}

void Connection::OnReady(std::uint32_t events) {
  if (socket_ < 0) return;
  if ((events & EPOLLOUT) != 0) full_ = false;
  if ((events & EPOLLIN) == 0) return (events & (EPOLLERR | EPOLLHUP)) != 0 ? Close() : Advance();

  const ssize_t size = recv(socket_, wire_.received.data(), wire_.received.size(), 0);
  if (size < 0) return WouldBlock() ? Advance() : Close();
  if (phase_ == Phase::kLingering) return size == 0 ? Close() : void();
  if (size == 0) pipeline_.EndInput();
  Advance({wire_.received.data(), static_cast<std::size_t>(size)});
}

void Connection::OnReply(Exchange& exchange) {
  pipeline_.Note(exchange);
  if (advancing_) return;
  if (pipeline_.queued() == 1) return Advance();
  // The other replies of its batch come in this same turn, and can share one write.
  if (std::exchange(advance_posted_, true)) return;
  boost::asio::post(loop_, [this, owner = shared_from_this()] {
    advance_posted_ = false;
    Advance();
  });
}

void Connection::Advance(std::string_view received) {
  if (socket_ < 0 || phase_ == Phase::kLingering) return;
  advancing_ = true;
  pipeline_.Advance(received);
  while (!pipeline_.output().empty() && Send()) pipeline_.Advance();
  advancing_ = false;
  if (socket_ >= 0) Settle();
}

bool Connection::Send() {
  if (full_) return false;
  std::string& output = pipeline_.output();
  const ssize_t sent = send(socket_, output.data(), output.size(), MSG_NOSIGNAL);
  if (sent < 0 && !WouldBlock()) {
    Close();
    return false;
  }
  if (sent > 0) {
    output.erase(0, sent);
    if (phase_ == Phase::kSending) seconds_in_phase_ = 0;
  }
  full_ = !output.empty();
  return sent > 0;
}

void Connection::Settle() {
  if (pipeline_.streaming() && !std::exchange(tuned_for_stream_, true)) {
    setsockopt(socket_, IPPROTO_TCP, TCP_NOTSENT_LOWAT, &kUnsentStreamBytes, sizeof(int));
  }
  if (full_) {
    Enter(Phase::kSending);
  } else {
    switch (pipeline_.wait()) {
      case Pipeline::Wait::kRequest:
        Enter(pipeline_.requests() == 0 ? Phase::kFresh : Phase::kIdle);
        break;
      case Pipeline::Wait::kHead:
        Enter(Phase::kHead);
        break;
      case Pipeline::Wait::kBody:
        Enter(Phase::kBody);
        break;
      case Pipeline::Wait::kServer:
        Enter(Phase::kServing);
        break;
      case Pipeline::Wait::kNothingMore:
        return Finish();
    }
  }
  Await((pipeline_.wants_input() ? EPOLLIN : 0U) | (full_ ? EPOLLOUT : 0U));
  CountBuffered(pipeline_.buffered_bytes());
}

// Closing a socket that has unread bytes resets it, and the client may then never see our reply.
void Connection::Finish() {
  char unread = 0;
  if (!pipeline_.refused() && recv(socket_, &unread, 1, MSG_PEEK) <= 0) return Close();
  shutdown(socket_, SHUT_WR);
  Enter(Phase::kLingering);
  Await(EPOLLIN);
  CountBuffered(0);
}

void Connection::Enter(Phase phase) {
  if (phase != phase_ || requests_at_phase_ != pipeline_.requests()) seconds_in_phase_ = 0;
  phase_ = phase;
  requests_at_phase_ = pipeline_.requests();
}

void Connection::Await(std::uint32_t events) {
  if (std::exchange(awaited_, events) != events) wire_.poller.Change(socket_, events, *this);
}

void Connection::CountBuffered(std::size_t bytes) {
  wire_.buffered_bytes += bytes - std::exchange(buffered_bytes_, bytes);
  if (bytes > 0 && wire_.buffered_bytes > kMaxBufferedBytes) wire_.on_overflow();
}

void Connection::Tick() {
  const auto overdue = [this](int seconds) { return seconds_in_phase_ > seconds; };
  ++seconds_in_phase_;
  switch (phase_) {
    case Phase::kFresh:
      return overdue(kHeadSeconds) ? Close() : void();
    case Phase::kIdle:
      return overdue(kIdleSeconds) ? Close() : void();
    case Phase::kSending:
      return overdue(kSendSeconds) ? Close() : void();
    case Phase::kLingering:
      return overdue(kLingerSeconds) ? Close() : void();
    case Phase::kServing:
      return pipeline_.Tick() ? Advance() : void();
    case Phase::kHead:
    case Phase::kBody:
      const bool head = phase_ == Phase::kHead;
      const int seconds = head ? kHeadSeconds : kBodySeconds;
      if (!overdue(seconds)) return;
      pipeline_.Refuse(Error(ErrorCode::kInvalid, "the request's {} took over {} s to arrive",
                             head ? "header" : "body", seconds),
                       408);
      Advance();
  }
}

void Connection::Stop() {
  if (phase_ == Phase::kLingering || (pipeline_.streaming() && full_)) return Close();
  pipeline_.Stop();
  Advance();
}

void Connection::Shed() {
  if (phase_ != Phase::kHead && phase_ != Phase::kBody) return Close();
  pipeline_.Refuse(Error(ErrorCode::kUnavailable,
                         "the server holds too many unfinished requests; try again shortly"));
  Advance();
}

void Connection::Close() {
  if (socket_ < 0) return;
  close(std::exchange(socket_, -1));
  pipeline_.Abandon();
  CountBuffered(0);
  wire_.on_closed(*this);
}

}  // namespace tally::http
