// Keeps subscribers up to date. A commit only says what may have changed. The hub reads that again
// through the engine, in one round at a time and once for each topic, so states are coalesced,
// durable and in order. A subscriber holds no queue, only the version of each topic that it has.
//
// For the loop's thread alone. The loop must not run again once the hub is destroyed.
#pragma once

#include <absl/time/time.h>

#include <boost/asio/steady_timer.hpp>
#include <chrono>
#include <cstdint>
#include <functional>
#include <list>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "live/collector.h"
#include "live/subscription.h"
#include "live/watchlist.h"
#include "net/dispatcher.h"

namespace tally::live {

// Summed over all subscribers.
inline constexpr std::size_t kMaxSubscribedTopics = 1'000'000;
inline constexpr std::size_t kMaxDistinctTopics = 100'000;

class Hub {
 public:
  // Gives the event for a topic's state, which is the result of its read.
  using Format = std::function<std::string(const Topic&, const Result&)>;

  Hub(Dispatcher& dispatcher, Format format);
  ~Hub();
  Hub(const Hub&) = delete;
  Hub& operator=(const Hub&) = delete;

  // The first events are read after this call. The subscription ends if the caller turns out not to
  // have the right to a topic, now or later, and must be destroyed before the hub.
  absl::StatusOr<std::unique_ptr<Subscription>> Subscribe(const Caller& caller,
                                                          std::span<const Topic> topics);

  // To be called about once a second.
  void Tick();

  [[nodiscard]] std::size_t subscriptions() const { return subscriptions_; }
  [[nodiscard]] std::size_t topics() const { return watchlist_.channels(); }

 private:
  friend class Subscription;
  class Reading;
  using Clock = std::chrono::steady_clock;

  void Unsubscribe(Subscription& subscription);
  void Schedule();
  void StartRound();
  void TakeNews();
  void Read(std::shared_ptr<Reading> reading);
  void FinishRound();
  void Update(Channel& channel, const Result& result);
  void Wake(Subscription& subscription);
  void WakeSome();

  Dispatcher& dispatcher_;
  const Format format_;
  const bool shared_store_;
  Collector collector_;
  Watchlist watchlist_{collector_};
  std::size_t subscriptions_ = 0;
  std::size_t subscribed_topics_ = 0;

  boost::asio::steady_timer timer_;
  bool in_round_ = false;  // From scheduling one until its reads are back.
  bool has_news_ = false;
  Clock::time_point next_round_;
  Stale round_;
  std::vector<std::shared_ptr<Reading>> readings_;
  std::size_t unanswered_ = 0;
  Subscribers newcomers_;  // Waiting for a round to start.
  Subscribers starting_;   // Waiting for this round.
  std::list<Subscription*> waking_;
  bool waking_posted_ = false;

  StringMap<absl::Time> settling_;  // By board: until when its rolling windows may yet change.
  absl::Time last_tick_;
};

}  // namespace tally::live
