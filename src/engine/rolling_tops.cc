#include "engine/rolling_tops.h"

#include <algorithm>

namespace tally {
namespace {

// The spare ones let a few leaders fall without a new scan.
constexpr std::size_t kKeptEntries = 120;
constexpr std::size_t kMaxLists = 256;
// With more keys changed than this, scanning again is the cheaper way.
constexpr std::size_t kMaxChangedKeys = 20'000;
// How long other servers' writes may stay out of a list.
constexpr absl::Duration kSharedListAge = absl::Seconds(25);

}  // namespace

absl::StatusOr<std::vector<Entry>> RollingTops::Top(const BoardPtr& board, const Span& span,
                                                    absl::Time now) {
  const std::shared_ptr<List> list = ListOf(board, span, now);
  const std::lock_guard lock(list->reading);
  if (shared_ && absl::AbsDuration(now - list->scanned_at) > kSharedListAge) list->leaders.reset();
  if (list->leaders) TALLY_RETURN_IF_ERROR(CatchUp(*list));
  if (!list->leaders ||
      (list->leaders->boundary && list->leaders->entries.size() < kRollingTopSize)) {
    list->scanned_at = now;
    TALLY_ASSIGN_OR_RETURN(list->leaders,
                           ScanRolling(store_, *board, list->days, kRollingTopSize, kKeptEntries));
    // A counter that rose during the scan may have slipped past it.
    TALLY_RETURN_IF_ERROR(CatchUp(*list));
  }
  std::vector<Entry> top = list->leaders->entries;
  top.resize(std::min(top.size(), kRollingTopSize));
  return top;
}

absl::Status RollingTops::CatchUp(List& list) {
  const StringSet changed = TakeChanged(list);
  absl::Status status = UpdateLeaders(store_, list.days, changed, kKeptEntries, *list.leaders);
  if (!status.ok()) list.leaders.reset();
  return status;
}

StringSet RollingTops::TakeChanged(List& list) {
  const std::lock_guard lock(mutex_);
  return std::exchange(list.changed, {});
}

std::shared_ptr<RollingTops::List> RollingTops::ListOf(const BoardPtr& board, const Span& span,
                                                       absl::Time now) {
  const std::string last = PeriodOf(Window::Unit::kDay, span.last);
  const std::lock_guard lock(mutex_);
  for (auto [entry, end] = lists_.equal_range(board->name); entry != end; ++entry) {
    List& list = *entry->second;
    if (list.days.front().period != last || std::ssize(list.days) != span.days) continue;
    if (list.board->generation == board->generation &&
        list.board->settings.hidden == board->settings.hidden) {
      list.used_at = now;
      return entry->second;
    }
    lists_.erase(entry);
    break;
  }
  if (lists_.size() >= kMaxLists) {
    lists_.erase(std::ranges::min_element(lists_, {},
                                          [](const auto& pair) { return pair.second->used_at; }));
  }
  auto list = std::make_shared<List>();
  list->board = board;
  list->used_at = now;
  for (int back = 0; back < span.days; ++back) {
    list->days.push_back(SetOf(*board, PeriodOf(Window::Unit::kDay, span.last - back)));
  }
  return lists_.emplace(board->name, std::move(list))->second;
}

void RollingTops::OnCommit(const Batch& batch) {
  const std::lock_guard lock(mutex_);
  if (lists_.empty()) return;
  std::vector<std::vector<List*>> lists_of_set(batch.sets.size());
  for (const SummaryChange& change : batch.summaries) {
    const SetName& set = batch.sets[change.set];
    for (auto [entry, end] = lists_.equal_range(set.board); entry != end; ++entry) {
      List& list = *entry->second;
      if (list.days.back().period <= set.period && set.period <= list.days.front().period) {
        lists_of_set[change.set].push_back(&list);
      }
    }
  }
  bool overfull = false;
  for (const CounterChange& change : batch.counters) {
    for (List* list : lists_of_set[change.set]) {
      if (!list->board->settings.hidden.contains(change.key)) list->changed.emplace(change.key);
      overfull = overfull || list->changed.size() > kMaxChangedKeys;
    }
  }
  if (!overfull) return;
  std::erase_if(lists_,
                [](const auto& pair) { return pair.second->changed.size() > kMaxChangedKeys; });
}

}  // namespace tally
