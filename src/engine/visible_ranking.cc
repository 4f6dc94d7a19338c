#include "engine/visible_ranking.h"

#include <algorithm>

namespace tally {
namespace {

// How many of these sorted values are greater.
std::int64_t CountGreater(const std::vector<Count>& sorted, Count count) {
  return sorted.end() - std::ranges::upper_bound(sorted, count);
}

Ties OrderOf(bool descending) { return descending ? Ties::kOrdered : Ties::kReversed; }

}  // namespace

std::vector<RankedItem> WithRanks(std::vector<Entry> entries, std::int64_t ahead,
                                  std::int64_t above) {
  std::vector<RankedItem> items;
  items.reserve(entries.size());
  for (Entry& entry : entries) {
    if (!items.empty() && entry.count != items.back().count) above = ahead + std::ssize(items);
    items.push_back({.rank = above + 1, .key = std::move(entry.key), .count = entry.count});
  }
  return items;
}

absl::StatusOr<Page> VisibleRanking::PageWithHidden(PageQuery query) {
  // Few hidden keys fall on one page, and some stores bill for each entry read.
  constexpr std::size_t kLikelyHidden = 8;
  const std::size_t wanted = query.limit;
  query.limit += std::min(hidden_.size(), kLikelyHidden);
  TALLY_ASSIGN_OR_RETURN(Page page, store_.ReadPage(set_, query));
  if (hidden_.size() <= kLikelyHidden || page.entries.size() < query.limit) return page;
  const auto visible = std::ranges::count_if(
      page.entries, [&](const Entry& entry) { return !hidden_.contains(entry.key); });
  if (static_cast<std::size_t>(visible) >= wanted) return page;
  query.limit = wanted + hidden_.size();
  return store_.ReadPage(set_, query);
}

absl::StatusOr<std::vector<Count>> VisibleRanking::HiddenCounts() {
  std::vector<CounterRead> reads;
  reads.reserve(hidden_.size());
  for (const std::string& key : hidden_) reads.push_back({.key = key});
  if (!reads.empty()) TALLY_RETURN_IF_ERROR(store_.Read({.sets = {&set_, 1}, .counters = reads}));
  std::vector<Count> counts;
  for (const CounterRead& read : reads) {
    if (read.exists) counts.push_back(read.count);
  }
  std::ranges::sort(counts);
  return counts;
}

absl::StatusOr<std::vector<std::int64_t>> VisibleRanking::HiddenIndexes(bool descending) {
  std::vector<PositionRead> reads;
  reads.reserve(hidden_.size());
  for (const std::string& key : hidden_) reads.push_back({.key = key});
  if (!reads.empty()) TALLY_RETURN_IF_ERROR(store_.ReadPositions(set_, OrderOf(descending), reads));
  std::vector<std::int64_t> indexes;
  for (const PositionRead& read : reads) {
    if (read.exists) indexes.push_back(read.ahead);
  }
  std::ranges::sort(indexes);
  return indexes;
}

absl::StatusOr<std::vector<RankedItem>> VisibleRanking::After(const std::optional<Entry>& after,
                                                              std::size_t limit) {
  TALLY_ASSIGN_OR_RETURN(
      Page page, PageWithHidden({.after = after, .limit = limit, .placed = after.has_value()}));
  const auto is_hidden = [&](const auto& item) { return hidden_.contains(item.key); };
  // The first page holds every hidden key that would outrank its items.
  if (!after) std::erase_if(page.entries, is_hidden);
  std::vector<RankedItem> items = WithRanks(std::move(page.entries), page.ahead, page.above);
  if (after) {
    TALLY_ASSIGN_OR_RETURN(const std::vector<Count> hidden, HiddenCounts());
    std::erase_if(items, is_hidden);
    for (RankedItem& item : items) {
      item.rank = std::max<std::int64_t>(item.rank - CountGreater(hidden, item.count), 1);
    }
  }
  items.resize(std::min(items.size(), limit));
  return items;
}

absl::StatusOr<std::vector<RankedItem>> VisibleRanking::Around(std::string_view key,
                                                               std::size_t around) {
  if (hidden_.contains(key)) return std::vector<RankedItem>();
  // The neighbours come from one page, so that they agree. The key may move out of it meanwhile.
  constexpr int kAttempts = 4;
  PositionRead own{.key = key};
  for (int attempt = 1;; ++attempt) {
    TALLY_RETURN_IF_ERROR(store_.ReadPositions(set_, Ties::kShared, {&own, 1}));
    if (!own.exists) return std::vector<RankedItem>();
    if (around == 0 || attempt == kAttempts) break;

    TALLY_ASSIGN_OR_RETURN(Page higher, PageWithHidden({.after = Entry{std::string(key), own.count},
                                                        .limit = around + 1,
                                                        .reverse = true}));
    std::erase_if(higher.entries, [&](const Entry& entry) { return hidden_.contains(entry.key); });
    std::optional<Entry> start;
    if (higher.entries.size() > around) start = std::move(higher.entries[around]);
    TALLY_ASSIGN_OR_RETURN(const std::vector<RankedItem> items, After(start, 2 * around + 1));
    const auto found = std::ranges::find(items, key, &RankedItem::key);
    if (found == items.end()) continue;
    const auto reach = static_cast<std::ptrdiff_t>(around);
    return std::vector(std::ranges::prev(found, reach, items.begin()),
                       std::ranges::next(found, reach + 1, items.end()));
  }
  TALLY_ASSIGN_OR_RETURN(const std::vector<Count> hidden, HiddenCounts());
  const std::int64_t above = std::max<std::int64_t>(own.ahead - CountGreater(hidden, own.count), 0);
  return WithRanks({{std::string(key), own.count}}, above, above);
}

absl::StatusOr<std::int64_t> VisibleRanking::VisibleSize(std::int64_t size) {
  TALLY_ASSIGN_OR_RETURN(const std::vector<Count> hidden, HiddenCounts());
  return std::max<std::int64_t>(size - std::ssize(hidden), 0);
}

absl::StatusOr<std::vector<Entry>> VisibleRanking::Slice(std::int64_t start, std::size_t limit,
                                                         bool descending) {
  if (start > 0) {
    TALLY_ASSIGN_OR_RETURN(const std::vector<std::int64_t> hidden, HiddenIndexes(descending));
    for (const std::int64_t index : hidden) {
      if (index < start) ++start;
    }
  }
  TALLY_ASSIGN_OR_RETURN(Page page,
                         PageWithHidden({.skip = start, .limit = limit, .reverse = !descending}));
  std::erase_if(page.entries, [&](const Entry& entry) { return hidden_.contains(entry.key); });
  page.entries.resize(std::min(page.entries.size(), limit));
  return std::move(page.entries);
}

absl::Status VisibleRanking::Indexes(std::span<PositionRead> positions, bool descending) {
  TALLY_RETURN_IF_ERROR(store_.ReadPositions(set_, OrderOf(descending), positions));
  if (hidden_.empty()) return absl::OkStatus();
  TALLY_ASSIGN_OR_RETURN(const std::vector<std::int64_t> hidden, HiddenIndexes(descending));
  for (PositionRead& position : positions) {
    position.exists = position.exists && !hidden_.contains(position.key);
    position.ahead -= std::ranges::lower_bound(hidden, position.ahead) - hidden.begin();
  }
  return absl::OkStatus();
}

}  // namespace tally
