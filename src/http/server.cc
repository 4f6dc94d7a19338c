#include "http/server.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <chrono>
#include <utility>
#include <vector>

#include "http/connection.h"
#include "http/event_plan.h"
#include "http/limits.h"

namespace tally {
namespace http {
namespace {

constexpr std::size_t kTransferThreads = 4;
constexpr std::size_t kMaxTransferJobs = 32;
constexpr std::size_t kMaxBackups = 2;

Address PeerOf(const boost::asio::ip::address& address) {
  namespace ip = boost::asio::ip;
  return {(address.is_v4() ? ip::make_address_v6(ip::v4_mapped, address.to_v4()) : address.to_v6())
              .to_bytes()};
}

}  // namespace
}  // namespace http

class HttpServer::Parts {
 public:
  using Connection = http::Connection;

  Parts(Dispatcher& dispatcher, const HttpOptions& options, http::TrustedProxies proxies)
      : dispatcher_(dispatcher),
        max_connections_(options.max_connections),
        proxies_(std::move(proxies)),
        seats_(proxies_, options.max_connections_per_address, 1 + max_connections_ / 8),
        files_(options.demo),
        hub_(dispatcher, http::FormatEvent),
        transfers_(dispatcher.loop(), http::kTransferThreads, http::kMaxTransferJobs),
        backups_(dispatcher.loop(), http::kMaxBackups, http::kMaxBackups),
        services_{dispatcher, hub_, transfers_, backups_, files_, [this] { return Metrics(); }},
        api_(dispatcher, proxies_, options.firebase_keys_url),
        // Streams leave room for the writes that they wait for.
        site_{services_, api_, seats_, max_connections_ - max_connections_ / 10},
        wire_{.poller = http::Poller(dispatcher.loop()),
              .on_closed = [this](Connection& connection) { Forget(connection); },
              .on_overflow = [this] { ShedSoon(); }},
        timer_(dispatcher.loop()) {}

  ~Parts() {
    for (Connection* connection : All()) connection->Close();
  }

  absl::Status Open() {
    Tick();
    return wire_.poller.Open();
  }

  void Accept(Socket socket) {
    boost::system::error_code gone;
    const http::Address peer = http::PeerOf(socket.remote_endpoint(gone).address());
    if (gone || stopped_) return;
    if (connections_.size() >= max_connections_) {
      return TurnAway(socket, Error(ErrorCode::kUnavailable,
                                    "the server has its limit of {} connections; try again shortly",
                                    max_connections_));
    }
    http::Seat seat = seats_.Take(peer);
    if (seat.kind == http::Seat::Kind::kRefused) return TurnAway(socket, seats_.Refusal());
    auto connection = std::make_shared<Connection>(site_, wire_, socket.release(), peer, seat);
    connections_[connection.get()] = connection;
    connection->Start();
  }

  void Stop() {
    stopped_ = true;
    for (Connection* connection : All()) connection->Stop();
  }

  [[nodiscard]] std::size_t connections() const { return connections_.size(); }

 private:
  // They stay valid for this turn of the loop, even if they close.
  [[nodiscard]] std::vector<Connection*> All() const {
    std::vector<Connection*> all;
    all.reserve(connections_.size());
    for (const auto& [connection, owner] : connections_) all.push_back(connection);
    return all;
  }

  void Forget(Connection& connection) {
    boost::asio::post(dispatcher_.loop(),
                      [last = std::move(connections_.extract(&connection).mapped())] {});
  }

  // Keeps nothing open for it, so the client may see a reset rather than the reply.
  void TurnAway(Socket& socket, const absl::Status& error) {
    http::Reply reply;
    reply.Fail(error);
    ++site_.replies[reply.status];
    std::string bytes;
    http::AppendReply({}, reply, site_.date, true, bytes);
    boost::system::error_code ignored;
    socket.read_some(boost::asio::buffer(wire_.received), ignored);
    socket.write_some(boost::asio::buffer(bytes), ignored);
  }

  // One timer serves every time-out, so that no request has to set one.
  void Tick() {
    site_.date = http::FormatDate(dispatcher_.engine().environment().now());
    for (Connection* connection : All()) connection->Tick();
    hub_.Tick();
    timer_.expires_after(std::chrono::seconds(1));
    timer_.async_wait([this](boost::system::error_code cancelled) {
      if (!cancelled) Tick();
    });
  }

  void ShedSoon() {
    if (std::exchange(shedding_, true)) return;
    boost::asio::post(dispatcher_.loop(), [this] {
      std::vector<Connection*> all = All();
      std::erase_if(all, [](const Connection* each) { return each->buffered_bytes() == 0; });
      std::ranges::sort(all, std::greater(), [](const Connection* each) {
        return std::pair(!each->trusted(), each->buffered_bytes());
      });
      for (Connection* connection : all) {
        if (wire_.buffered_bytes <= http::kMaxBufferedBytes / 4 * 3) break;
        connection->Shed();
      }
      shedding_ = false;
    });
  }

  [[nodiscard]] std::vector<Metric> Metrics() const {
    const auto gauge = [](const char* name, const char* help, std::size_t value) {
      return Metric{.name = name, .help = help, .value = static_cast<double>(value)};
    };
    std::vector<Metric> metrics = {
        gauge("tally_http_connections", "Open connections, streams included.", connections()),
        gauge("tally_http_buffered_bytes", "Bytes held for slow clients.", wire_.buffered_bytes),
        gauge("tally_streams", "Open event streams.", hub_.subscriptions()),
        gauge("tally_stream_topics", "Distinct counts, totals and lists watched.", hub_.topics()),
    };
    for (const auto& [status, count] : site_.replies) {
      metrics.push_back({.name = "tally_http_replies_total",
                         .help = "Replies, by status.",
                         .value = static_cast<double>(count),
                         .labels = fmt::format("status=\"{}\"", status)});
    }
    return metrics;
  }

  Dispatcher& dispatcher_;
  const std::size_t max_connections_;
  const http::TrustedProxies proxies_;
  http::Seats seats_;
  http::Files files_;
  live::Hub hub_;
  http::Workers transfers_;
  http::Workers backups_;
  http::Services services_;
  http::Api api_;
  http::Site site_;
  http::Wire wire_;
  absl::flat_hash_map<Connection*, std::shared_ptr<Connection>> connections_;
  boost::asio::steady_timer timer_;
  bool shedding_ = false;
  bool stopped_ = false;
};

absl::StatusOr<std::unique_ptr<HttpServer>> HttpServer::Create(Dispatcher& dispatcher,
                                                               const HttpOptions& options) {
  TALLY_ASSIGN_OR_RETURN(auto proxies, http::TrustedProxies::Parse(options.trusted_proxies));
  auto parts = std::make_unique<Parts>(dispatcher, options, std::move(proxies));
  TALLY_RETURN_IF_ERROR(parts->Open());
  return std::unique_ptr<HttpServer>(new HttpServer(std::move(parts)));
}

HttpServer::HttpServer(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {}

HttpServer::~HttpServer() = default;

void HttpServer::Accept(Socket socket) { parts_->Accept(std::move(socket)); }

void HttpServer::Stop() { parts_->Stop(); }

std::size_t HttpServer::connections() const { return parts_->connections(); }

}  // namespace tally
