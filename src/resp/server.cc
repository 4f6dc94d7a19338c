#include "resp/server.h"

#include <boost/asio/steady_timer.hpp>
#include <chrono>
#include <list>
#include <utility>

#include "resp/session.h"

namespace tally {
namespace resp {

using boost::system::error_code;

class Connection;

// What the connections share. One timer serves them all, so that a request arms none.
class Connections {
 public:
  Connections(Dispatcher& dispatcher, std::size_t limit)
      : dispatcher(dispatcher), limit_(limit), clock_(dispatcher.loop()) {}

  void Accept(Socket socket);
  void Stop();
  void Remove(std::list<std::shared_ptr<Connection>>::iterator place);
  [[nodiscard]] std::size_t size() const { return open_.size(); }

  Dispatcher& dispatcher;
  std::size_t unsent_bytes = 0;

 private:
  void TickLater();
  // `call` may close the connection.
  void ForEach(void (Connection::*call)());

  std::size_t limit_;
  std::list<std::shared_ptr<Connection>> open_;
  std::int64_t last_id_ = 0;
  bool stopped_ = false;
  boost::asio::steady_timer clock_;
};

// Moves bytes between a socket and a session. At most one of a read and a request is under way,
// while replies go out whenever the socket takes them.
class Connection final : public Call, public std::enable_shared_from_this<Connection> {
 public:
  Connection(Connections& all, Socket socket, std::int64_t id)
      : all_(all), socket_(std::move(socket)), session_(*this, id) {}

  void Start(std::list<std::shared_ptr<Connection>>::iterator place) {
    place_ = place;
    Proceed();
  }

  void Stop() {
    if (state_ == State::kReceiving && unsent_bytes_ == 0) return Close();
    ending_ = true;
    if (state_ == State::kWaiting) Proceed();
  }

  // Once a second.
  void Tick() {
    ++quiet_seconds_;
    if (state_ == State::kRunning) return;
    anonymous_seconds_ = session_.authenticated() ? 0 : anonymous_seconds_ + 1;
    if (state_ == State::kLingering && ++lingered_seconds_ > kLingerSeconds) return Close();
    if (anonymous_seconds_ > kLoginSeconds) return Close();
    if (unsent_bytes_ != 0) {
      if (quiet_seconds_ > kUnreadSeconds) Close();
    } else if (state_ == State::kReceiving && quiet_seconds_ == 2 && session_.swollen()) {
      socket_.cancel();  // The read holds on to the memory.
    }
  }

 private:
  enum class State : std::uint8_t {
    kReceiving,
    kRunning,    // The engine has the request.
    kWaiting,    // For the client to read its replies.
    kLingering,  // Everything is sent.
    kClosed,
  };

  void Proceed() {
    state_ = State::kWaiting;
    while (Send()) {
      if (ending_) return unsent_bytes_ == 0 ? Linger() : void();
      if (Backlogged()) return;
      switch (session_.Advance()) {
        case Session::Next::kReceive:
          if (Send()) Receive();
          return;
        case Session::Next::kSubmit:
          state_ = State::kRunning;
          return all_.dispatcher.Submit(*this, shared_from_this());
        case Session::Next::kClose:
          ending_ = true;
          break;
        case Session::Next::kAdvance:
          break;
      }
    }
  }

  void OnAnswer() override {
    if (state_ == State::kClosed) return;
    quiet_seconds_ = 0;
    session_.Answer();
    Proceed();
  }

  [[nodiscard]] bool Backlogged() const {
    return unsent_bytes_ != 0 && (unsent_bytes_ > kMaxUnsentBytes || !session_.authenticated() ||
                                  all_.unsent_bytes > kMaxUnsentBytesOfAll);
  }

  boost::asio::mutable_buffer Room() {
    const std::span<char> room = session_.Room();
    return {room.data(), room.size()};
  }

  void Receive() {
    state_ = State::kReceiving;
    socket_.async_read_some(Room(),
                            [self = shared_from_this()](error_code error, std::size_t size) {
                              self->OnReceived(error, size);
                            });
  }

  void OnReceived(error_code error, std::size_t size) {
    if (state_ == State::kClosed) return;
    if (state_ == State::kLingering) return error ? Close() : Discard();
    if (error == boost::asio::error::operation_aborted) {
      session_.Release();
    } else if (error) {
      // A client that has only finished sending still gets its replies.
      if (error != boost::asio::error::eof || unsent_bytes_ == 0) return Close();
      ending_ = true;
    } else {
      quiet_seconds_ = 0;
      // A failure here gives no bytes, and shows again at the next read.
      while (session_.Received(size)) size = socket_.read_some(Room(), error);
    }
    Proceed();
  }

  // Sends what the socket takes now, and the rest later. False if the connection is gone.
  bool Send() {
    ByteQueue& output = session_.output();
    if (!output.empty() && !awaiting_room_) {
      error_code error;
      const std::size_t sent =
          socket_.write_some(boost::asio::buffer(output.bytes().data(), output.size()), error);
      if (error && error != boost::asio::error::would_block) {
        Close();
        return false;
      }
      output.Take(sent);
      if (!output.empty()) AwaitRoom();
    }
    SetUnsent(output.size());
    return true;
  }

  void AwaitRoom() {
    awaiting_room_ = true;
    socket_.async_wait(Socket::wait_write,
                       [self = shared_from_this()](error_code /*error*/) { self->OnRoom(); });
  }

  void OnRoom() {
    if (state_ == State::kClosed) return;
    awaiting_room_ = false;
    quiet_seconds_ = 0;
    if (state_ == State::kWaiting) return Proceed();
    if (Send() && ending_ && state_ == State::kReceiving && unsent_bytes_ == 0) Close();
  }

  void SetUnsent(std::size_t bytes) {
    all_.unsent_bytes += bytes - std::exchange(unsent_bytes_, bytes);
  }

  // Closing with input unread would reset the connection, and the client could lose replies.
  void Linger() {
    error_code error;
    if (socket_.shutdown(Socket::shutdown_send, error)) return Close();
    state_ = State::kLingering;
    Discard();
  }

  void Discard() {
    Receive();
    state_ = State::kLingering;
  }

  void Close() {
    state_ = State::kClosed;
    SetUnsent(0);
    // A socket that reports an error on closing is closed all the same.
    error_code ignored;
    std::ignore = socket_.close(ignored);
    all_.Remove(place_);
  }

  Connections& all_;
  std::list<std::shared_ptr<Connection>>::iterator place_;
  Socket socket_;
  Session session_;
  State state_ = State::kWaiting;
  bool ending_ = false;  // No further command starts.
  bool awaiting_room_ = false;
  std::size_t unsent_bytes_ = 0;
  int quiet_seconds_ = 0;
  int anonymous_seconds_ = 0;
  int lingered_seconds_ = 0;
};

void Connections::Accept(Socket socket) {
  error_code error;
  if (stopped_) return;
  if (open_.size() >= limit_) {
    socket.write_some(
        boost::asio::buffer(std::string_view("-ERR max number of clients reached\r\n")), error);
    return;
  }
  // Clients keep connections for days, so only the kernel can tell that one has vanished.
  if (socket.set_option(Socket::keep_alive(true), error)) return;
  if (open_.empty()) TickLater();
  const auto connection = std::make_shared<Connection>(*this, std::move(socket), ++last_id_);
  connection->Start(open_.insert(open_.end(), connection));
}

void Connections::Stop() {
  stopped_ = true;
  ForEach(&Connection::Stop);
}

void Connections::Remove(std::list<std::shared_ptr<Connection>>::iterator place) {
  open_.erase(place);
  if (open_.empty()) clock_.cancel();
}

void Connections::TickLater() {
  clock_.expires_after(std::chrono::seconds(1));
  clock_.async_wait([this](error_code cancelled) {
    if (cancelled) return;
    ForEach(&Connection::Tick);
    if (!open_.empty()) TickLater();
  });
}

void Connections::ForEach(void (Connection::*call)()) {
  for (auto next = open_.begin(); next != open_.end();) {
    const std::shared_ptr<Connection> connection = *next++;
    (*connection.*call)();
  }
}

}  // namespace resp

RespServer::RespServer(Dispatcher& dispatcher, std::size_t max_connections)
    : connections_(std::make_unique<resp::Connections>(dispatcher, max_connections)) {}

RespServer::~RespServer() = default;

void RespServer::Accept(Socket socket) { connections_->Accept(std::move(socket)); }

void RespServer::Stop() { connections_->Stop(); }

std::size_t RespServer::connections() const { return connections_->size(); }

}  // namespace tally
