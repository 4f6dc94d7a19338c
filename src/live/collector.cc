#include "live/collector.h"

#include <utility>
#include <vector>

namespace tally::live {

void Collector::Watch(std::string_view board, std::string_view key) {
  const std::scoped_lock lock(mutex_);
  StringSet& keys = watched_[board];
  if (!key.empty()) keys.emplace(key);
}

void Collector::Forget(std::string_view board, std::string_view key) {
  const std::scoped_lock lock(mutex_);
  if (key.empty()) {
    watched_.erase(board);
  } else {
    watched_[board].erase(key);
  }
}

News Collector::Take() {
  const std::scoped_lock lock(mutex_);
  announced_ = false;
  return std::exchange(news_, {});
}

void Collector::OnCommit(const Batch& batch) {
  const std::scoped_lock lock(mutex_);
  // For each set of the batch, the keys watched in it.
  std::vector<const StringSet*> keys(batch.sets.size());
  for (const SummaryChange& change : batch.summaries) {
    const SetName& set = batch.sets[change.set];
    if (NewsOf(set.board) != nullptr && set.period.empty()) keys[change.set] = &watched_[set.board];
  }
  for (const CounterChange& change : batch.counters) {
    if (keys[change.set] != nullptr && keys[change.set]->contains(change.key)) {
      news_.boards[batch.sets[change.set].board].keys.emplace(change.key);
    }
  }
  for (const MarkChange& change : batch.marks) {
    const MarkKind kind = change.name.kind;
    if (kind == MarkKind::kId || kind == MarkKind::kGift) continue;
    if (kind == MarkKind::kToken) {
      news_.tokens = true;
    } else if (BoardNews* news = NewsOf(change.name.board)) {
      news->any_key |= kind != MarkKind::kTitle;
    }
  }
  for (const Retirement& retirement : batch.retirements) {
    if (BoardNews* news = NewsOf(retirement.board)) news->any_key = true;
  }
  Announce();
}

void Collector::OnChanges(std::span<const Change> changes) {
  const std::scoped_lock lock(mutex_);
  for (const Change& change : changes) {
    news_.tokens |= change.board.empty();
    BoardNews* news = NewsOf(change.board);
    if (news == nullptr) continue;
    news->any_key |= change.any_key;
    const StringSet& keys = watched_[change.board];
    for (const std::string& key : change.keys) {
      if (keys.contains(key)) news->keys.insert(key);
    }
  }
  Announce();
}

BoardNews* Collector::NewsOf(std::string_view board) {
  return watched_.contains(board) ? &news_.boards[board] : nullptr;
}

void Collector::Announce() {
  if (announced_ || (news_.boards.empty() && !news_.tokens)) return;
  announced_ = true;
  on_news_();
}

}  // namespace tally::live
