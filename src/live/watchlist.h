// Everything that is watched on this server, and which of it must be read again. No I/O.
#pragma once

#include <absl/container/flat_hash_set.h>
#include <absl/container/inlined_vector.h>

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "core/string_map.h"
#include "live/collector.h"
#include "live/topic.h"

namespace tally::live {

class Subscription;
using Subscribers = absl::flat_hash_set<Subscription*>;

// One topic's latest state, shared by all its subscribers.
struct Channel : std::enable_shared_from_this<Channel> {
  Topic topic;
  Subscribers subscribers;
  std::string event;
  std::uint64_t version = 0;  // Grows whenever `event` changes. 0: not read yet.
  std::string counted_key;    // Of a count: where its key leads now, past any alias.
  bool stale = false;
};

// The access that subscribers with the same credentials share on one board.
struct Pass : std::enable_shared_from_this<Pass> {
  struct Name {
    std::string board;
    Right right = Right::kRead;
    std::string token;
    std::string firebase_project;

    auto operator<=>(const Name&) const = default;
  };

  Name name;
  Subscribers subscribers;
  bool stale = false;
};

struct Stale {
  std::vector<std::shared_ptr<Channel>> channels;
  std::vector<std::shared_ptr<Pass>> passes;

  [[nodiscard]] bool empty() const { return channels.empty() && passes.empty(); }
};

class Watchlist {
 public:
  // The collector is kept informed of what is watched.
  explicit Watchlist(Collector& collector) : collector_(collector) {}

  // What is joined becomes stale. It lives until its last subscriber leaves, and while it is held
  // in a Stale. A subscriber joins a board's pass before its channels, and leaves it after them.
  Channel& Join(const Topic& topic, Subscription* subscriber);
  Pass& Join(const Pass::Name& name, Subscription* subscriber);
  void Leave(Channel& channel, Subscription* subscriber);
  void Leave(Pass& pass, Subscription* subscriber);

  // Files a count's channel under the key that a read of it returned.
  void Redirect(Channel& channel, std::string_view counted_key);

  void Expire(Channel& channel);
  void Expire(Pass& pass);
  // A board's passes expire with anything on it, so no state goes out on an unchecked one.
  void Expire(std::string_view board, const BoardNews& news);
  void ExpireTokens();
  void ExpireWindows();
  void ExpireRollingWindows(std::string_view board);

  Stale TakeStale();
  [[nodiscard]] bool has_stale() const { return !stale_.empty(); }
  [[nodiscard]] std::size_t channels() const { return channels_.size(); }

 private:
  struct WatchedBoard {
    StringMap<absl::InlinedVector<Channel*, 1>> counts;  // By counted key.
    absl::flat_hash_set<Channel*> summaries;             // Its total and top lists.
    absl::flat_hash_set<Pass*> passes;
  };

  void File(Channel& channel);
  void Unfile(Channel& channel);

  Collector& collector_;
  std::map<Topic, std::shared_ptr<Channel>> channels_;
  std::map<Pass::Name, std::shared_ptr<Pass>> passes_;
  StringMap<WatchedBoard> boards_;
  Stale stale_;
};

}  // namespace tally::live
