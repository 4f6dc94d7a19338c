#include "live/hub.h"

#include <algorithm>
#include <boost/asio/post.hpp>
#include <set>
#include <utility>

namespace tally::live {
namespace {

// The rest after a round that took in changes.
constexpr std::chrono::milliseconds kRoundInterval(20);
constexpr std::chrono::seconds kRetryInterval(1);
// Other work gets a turn of the loop after this many subscribers.
constexpr std::size_t kWakeSlice = 256;
// Midnight falls on a quarter hour of UTC in every time zone.
constexpr std::int64_t kMidnightGridSeconds = 900;
// On a shared store, a rolling window may show a write this much later.
constexpr absl::Duration kRollingLag = absl::Seconds(60);
constexpr std::int64_t kRollingPollSeconds = 5;
// ... and a token that another server revoked is looked for this often, even on a quiet board.
constexpr std::int64_t kTokenPollSeconds = 30;

bool IsPassing(const absl::Status& status) {
  const ErrorCode code = CodeOf(status);
  return code == ErrorCode::kUnavailable || code == ErrorCode::kOutcomeUnknown ||
         code == ErrorCode::kRateLimited;
}

}  // namespace

class Hub::Reading final : public Call {
 public:
  explicit Reading(Hub& hub) : hub_(hub) {}
  void OnAnswer() override {
    if (--hub_.unanswered_ == 0) hub_.FinishRound();
  }

 private:
  Hub& hub_;
};

Hub::Hub(Dispatcher& dispatcher, Format format)
    : dispatcher_(dispatcher),
      format_(std::move(format)),
      shared_store_(dispatcher.engine().store().traits().shared),
      collector_([this] {
        boost::asio::post(dispatcher_.loop(), [this] {
          has_news_ = true;
          Schedule();
        });
      }),
      timer_(dispatcher.loop()),
      last_tick_(dispatcher.engine().environment().now()) {}

Hub::~Hub() { TALLY_CHECK(subscriptions_ == 0); }

absl::StatusOr<std::unique_ptr<Subscription>> Hub::Subscribe(const Caller& caller,
                                                             std::span<const Topic> topics) {
  if (subscribed_topics_ + topics.size() > kMaxSubscribedTopics ||
      watchlist_.channels() + topics.size() > kMaxDistinctTopics) {
    return Error(ErrorCode::kUnavailable, "this server watches as much as it can; try again later");
  }
  if (subscriptions_++ == 0) dispatcher_.engine().SetWatcher(&collector_);

  auto subscription = std::make_unique<Subscription>(*this);
  std::set<Pass::Name> passes;
  for (const Topic& topic : topics) {
    passes.insert({.board = topic.board,
                   .right = topic.kind == Topic::Kind::kTop ? Right::kRank : Right::kRead,
                   .token = std::string(caller.token),
                   .firebase_project = std::string(caller.firebase_project)});
  }
  for (const Pass::Name& name : passes) {
    subscription->passes_.push_back(&watchlist_.Join(name, subscription.get()));
  }
  absl::flat_hash_set<Channel*> joined;
  for (const Topic& topic : topics) {
    Channel* channel = &watchlist_.Join(topic, subscription.get());
    if (joined.insert(channel).second) subscription->places_.push_back({.channel = channel});
  }
  subscribed_topics_ += joined.size();
  newcomers_.insert(subscription.get());
  Schedule();
  return subscription;
}

void Hub::Unsubscribe(Subscription& subscription) {
  for (const auto& place : subscription.places_) watchlist_.Leave(*place.channel, &subscription);
  for (Pass* pass : subscription.passes_) watchlist_.Leave(*pass, &subscription);
  subscribed_topics_ -= subscription.places_.size();
  newcomers_.erase(&subscription);
  starting_.erase(&subscription);
  if (subscription.waking_at_) waking_.erase(*subscription.waking_at_);
  if (--subscriptions_ == 0) dispatcher_.engine().SetWatcher(nullptr);
}

void Hub::Tick() {
  const absl::Time now = dispatcher_.engine().environment().now();
  const absl::Time before = std::exchange(last_tick_, now);
  const auto every = [&](std::int64_t seconds) {
    return absl::ToUnixSeconds(now) / seconds != absl::ToUnixSeconds(before) / seconds;
  };
  if (every(kMidnightGridSeconds)) watchlist_.ExpireWindows();
  if (shared_store_ && every(kTokenPollSeconds)) watchlist_.ExpireTokens();
  if (every(kRollingPollSeconds)) {
    for (const auto& [board, until] : settling_) watchlist_.ExpireRollingWindows(board);
    absl::erase_if(settling_, [now](const auto& entry) { return entry.second < now; });
  }
  Schedule();
}

void Hub::Schedule() {
  if (in_round_ || (!has_news_ && !watchlist_.has_stale())) return;
  in_round_ = true;
  timer_.expires_at(next_round_);
  timer_.async_wait([this](boost::system::error_code cancelled) {
    if (!cancelled) StartRound();
  });
}

void Hub::TakeNews() {
  has_news_ = false;
  const News news = collector_.Take();
  if (news.tokens) watchlist_.ExpireTokens();
  for (const auto& [board, changed] : news.boards) {
    watchlist_.Expire(board, changed);
    if (shared_store_) settling_[board] = last_tick_ + kRollingLag;
  }
}

void Hub::StartRound() {
  if (has_news_) next_round_ = Clock::now() + kRoundInterval;
  TakeNews();
  round_ = watchlist_.TakeStale();
  starting_.merge(newcomers_);

  auto states = std::make_shared<Reading>(*this);
  states->caller.internal = true;
  for (const auto& channel : round_.channels) AddRead(channel->topic, *states);
  Read(std::move(states));
  for (const auto& pass : round_.passes) {
    auto check = std::make_shared<Reading>(*this);
    check->caller.token = check->Keep(pass->name.token);
    check->caller.firebase_project = check->Keep(pass->name.firebase_project);
    // Every user of a project has the same rights.
    if (!pass->name.firebase_project.empty()) check->caller.firebase_uid = "subscriber";
    check->operations.push_back({check->Keep(pass->name.board), Authorize{pass->name.right}});
    Read(std::move(check));
  }
  if (unanswered_ == 0) FinishRound();
}

void Hub::Read(std::shared_ptr<Reading> reading) {
  if (!reading->operations.empty()) {
    ++unanswered_;
    dispatcher_.Submit(*reading, reading);
  }
  readings_.push_back(std::move(reading));
}

void Hub::FinishRound() {
  const Stale round = std::exchange(round_, {});
  const auto readings = std::exchange(readings_, {});
  const auto verdict = [&](std::size_t pass) -> const absl::Status& {
    return readings[1 + pass]->results.front().status;
  };

  // A state goes out only if the passes read with it could all be checked.
  bool checked = true;
  for (std::size_t i = 0; i < round.passes.size(); ++i) {
    if (verdict(i).ok()) continue;
    if (IsPassing(verdict(i))) {
      checked = false;
      watchlist_.Expire(*round.passes[i]);
      continue;
    }
    for (Subscription* subscriber : round.passes[i]->subscribers) {
      subscriber->ended_ = true;
      Wake(*subscriber);
    }
  }
  bool complete = checked;
  for (std::size_t i = 0; i < round.channels.size(); ++i) {
    const Result& result = readings.front()->results[i];
    if (!checked || (!result.status.ok() && IsPassing(result.status))) {
      complete = false;
      watchlist_.Expire(*round.channels[i]);
    } else if (!round.channels[i]->subscribers.empty()) {
      Update(*round.channels[i], result);
    }
  }
  if (complete) {
    for (Subscription* subscriber : std::exchange(starting_, {})) {
      subscriber->started_ = true;
      Wake(*subscriber);
    }
  } else {
    next_round_ = Clock::now() + kRetryInterval;
  }
  in_round_ = false;
  Schedule();
  if (!waking_posted_) WakeSome();
}

void Hub::Update(Channel& channel, const Result& result) {
  std::string event;
  if (result.status.ok()) {
    if (channel.topic.kind == Topic::Kind::kCount) watchlist_.Redirect(channel, result.key);
    event = format_(channel.topic, result);
  } else if (CodeOf(result.status) == ErrorCode::kNotFound) {
    // The board was deleted. A write may bring it back.
    event = format_(channel.topic, {.detail = std::make_unique<Detail>(Ranking())});
  }
  if (!event.empty() && event == channel.event) return;
  // With no event the topic is no longer valid, as when its window is no longer kept.
  for (Subscription* subscriber : channel.subscribers) {
    subscriber->ended_ |= event.empty();
    Wake(*subscriber);
  }
  channel.event = std::move(event);
  ++channel.version;
}

void Hub::Wake(Subscription& subscription) {
  if (!subscription.waking_at_)
    subscription.waking_at_ = waking_.insert(waking_.end(), &subscription);
}

// Rounds go on meanwhile, so whoever is woken late gets a later state, and none waits twice.
void Hub::WakeSome() {
  for (std::size_t woken = 0; woken < kWakeSlice && !waking_.empty(); ++woken) {
    Subscription* subscription = waking_.front();
    waking_.pop_front();
    subscription->waking_at_.reset();
    // A copy, as the call may destroy the subscription.
    if (const std::function<void()> on_change = subscription->on_change_) on_change();
  }
  waking_posted_ = !waking_.empty();
  if (waking_posted_) boost::asio::post(dispatcher_.loop(), [this] { WakeSome(); });
}

}  // namespace tally::live
