#include "live/watchlist.h"

#include <algorithm>
#include <utility>

namespace tally::live {

Channel& Watchlist::Join(const Topic& topic, Subscription* subscriber) {
  std::shared_ptr<Channel>& channel = channels_[topic];
  if (!channel) {
    channel = std::make_shared<Channel>();
    channel->topic = topic;
    if (topic.kind == Topic::Kind::kCount) channel->counted_key = topic.name;
    File(*channel);
  }
  channel->subscribers.insert(subscriber);
  Expire(*channel);
  return *channel;
}

Pass& Watchlist::Join(const Pass::Name& name, Subscription* subscriber) {
  std::shared_ptr<Pass>& pass = passes_[name];
  if (!pass) {
    pass = std::make_shared<Pass>();
    pass->name = name;
    boards_[name.board].passes.insert(pass.get());
    collector_.Watch(name.board, {});
  }
  pass->subscribers.insert(subscriber);
  Expire(*pass);
  return *pass;
}

void Watchlist::Leave(Channel& channel, Subscription* subscriber) {
  channel.subscribers.erase(subscriber);
  if (!channel.subscribers.empty()) return;
  Unfile(channel);
  channels_.erase(channels_.find(channel.topic));
}

void Watchlist::Leave(Pass& pass, Subscription* subscriber) {
  pass.subscribers.erase(subscriber);
  if (!pass.subscribers.empty()) return;
  const auto board = boards_.find(pass.name.board);
  board->second.passes.erase(&pass);
  if (board->second.passes.empty()) {
    boards_.erase(board);
    collector_.Forget(pass.name.board, {});
  }
  passes_.erase(passes_.find(pass.name));
}

void Watchlist::Redirect(Channel& channel, std::string_view counted_key) {
  if (channel.counted_key == counted_key) return;
  Unfile(channel);
  channel.counted_key = counted_key;
  File(channel);
  // The new key was not watched between the read and now.
  Expire(channel);
}

void Watchlist::Expire(Channel& channel) {
  if (!std::exchange(channel.stale, true)) stale_.channels.push_back(channel.shared_from_this());
}

void Watchlist::Expire(Pass& pass) {
  if (!std::exchange(pass.stale, true)) stale_.passes.push_back(pass.shared_from_this());
}

void Watchlist::Expire(std::string_view board, const BoardNews& news) {
  const auto found = boards_.find(board);
  if (found == boards_.end()) return;
  WatchedBoard& watched = found->second;
  for (Pass* pass : watched.passes) Expire(*pass);
  for (Channel* channel : watched.summaries) Expire(*channel);
  const auto expire_all = [&](const auto& channels) {
    for (Channel* channel : channels) Expire(*channel);
  };
  if (news.any_key) {
    for (const auto& [key, channels] : watched.counts) expire_all(channels);
    return;
  }
  for (const std::string& key : news.keys) {
    const auto channels = watched.counts.find(key);
    if (channels != watched.counts.end()) expire_all(channels->second);
  }
}

void Watchlist::ExpireTokens() {
  for (const auto& [name, pass] : passes_) {
    if (!name.token.empty()) Expire(*pass);
  }
}

void Watchlist::ExpireWindows() {
  for (const auto& [name, board] : boards_) {
    for (Channel* channel : board.summaries) {
      if (channel->topic.window.unit != Window::Unit::kAllTime) Expire(*channel);
    }
  }
}

void Watchlist::ExpireRollingWindows(std::string_view board) {
  const auto found = boards_.find(board);
  if (found == boards_.end()) return;
  for (Channel* channel : found->second.summaries) {
    if (channel->topic.window.unit == Window::Unit::kRolling) Expire(*channel);
  }
}

Stale Watchlist::TakeStale() {
  Stale stale = std::exchange(stale_, {});
  const auto settle = [](auto& list) {
    std::erase_if(list, [](const auto& each) { return each->subscribers.empty(); });
    for (const auto& each : list) each->stale = false;
  };
  settle(stale.channels);
  settle(stale.passes);
  return stale;
}

void Watchlist::File(Channel& channel) {
  WatchedBoard& board = boards_[channel.topic.board];
  if (channel.topic.kind != Topic::Kind::kCount) {
    board.summaries.insert(&channel);
    return;
  }
  board.counts[channel.counted_key].push_back(&channel);
  collector_.Watch(channel.topic.board, channel.counted_key);
}

void Watchlist::Unfile(Channel& channel) {
  WatchedBoard& board = boards_[channel.topic.board];
  if (channel.topic.kind != Topic::Kind::kCount) {
    board.summaries.erase(&channel);
    return;
  }
  auto& channels = board.counts[channel.counted_key];
  channels.erase(std::ranges::find(channels, &channel));
  if (!channels.empty()) return;
  board.counts.erase(channel.counted_key);
  collector_.Forget(channel.topic.board, channel.counted_key);
}

}  // namespace tally::live
