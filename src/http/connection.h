// One client's socket: moves bytes to and from its pipeline, and gives up on a client that is slow.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string_view>

#include "http/pipeline.h"
#include "http/poller.h"

namespace tally::http {

class Connection;

// What the sockets of one server share.
struct Wire {
  Poller poller;
  std::function<void(Connection&)> on_closed;  // It must live to the end of this turn of the loop.
  std::function<void()> on_overflow;           // `buffered_bytes` is past its limit.
  std::size_t buffered_bytes = 0;
  std::array<char, 64U << 10U> received;
};

// For the loop's thread alone. It must be closed before the site is destroyed.
class Connection final : public Requester, private Poller::Handler {
 public:
  // Takes over the socket, which is non-blocking.
  Connection(Site& site, Wire& wire, int socket, const Address& peer, Seat seat);

  void Start();
  // To be called once a second.
  void Tick();
  // Closes once the replies under way have left.
  void Stop();
  // Frees what it has buffered, with an error reply if one can be sent.
  void Shed();
  void Close();

  [[nodiscard]] std::size_t buffered_bytes() const { return buffered_bytes_; }
  [[nodiscard]] bool trusted() const { return pipeline_.trusted(); }

 private:
  enum class Phase : std::uint8_t { kFresh, kIdle, kHead, kBody, kServing, kSending, kLingering };

  void OnReady(std::uint32_t events) override;
  void OnReply(Exchange& exchange) override;

  void Advance(std::string_view received = {});
  // False if the socket is full or broken.
  bool Send();
  void Settle();
  void Finish();
  void Enter(Phase phase);
  void Await(std::uint32_t events);
  void CountBuffered(std::size_t bytes);

  Wire& wire_;
  boost::asio::io_context& loop_;
  int socket_;
  Pipeline pipeline_;
  std::uint32_t awaited_ = 0;
  std::size_t buffered_bytes_ = 0;
  Phase phase_ = Phase::kFresh;
  int seconds_in_phase_ = 0;
  std::uint64_t requests_at_phase_ = 0;
  bool advancing_ = false;
  bool advance_posted_ = false;
  bool full_ = false;  // The socket has taken all that it will for now.
  bool tuned_for_stream_ = false;
};

}  // namespace tally::http
