#include "engine/visible_ranking.h"

#include <algorithm>
#include <limits>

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
  TALLY_ASSIGN_OR_RETURN(Page page, view_->ReadPage(query));
  if (hidden_.size() <= kLikelyHidden || page.entries.size() < query.limit) return page;
  const auto visible = std::ranges::count_if(
      page.entries, [&](const Entry& entry) { return !hidden_.contains(entry.key); });
  if (static_cast<std::size_t>(visible) >= wanted) return page;
  query.limit = wanted + hidden_.size();
  return view_->ReadPage(query);
}

absl::StatusOr<std::vector<Count>> VisibleRanking::HiddenCounts() {
  std::vector<CounterRead> reads;
  reads.reserve(hidden_.size());
  for (const std::string& key : hidden_) reads.push_back({.key = key});
  if (!reads.empty()) TALLY_RETURN_IF_ERROR(view_->ReadCounts(reads));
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
  if (!reads.empty()) TALLY_RETURN_IF_ERROR(view_->ReadPositions(OrderOf(descending), reads));
  std::vector<std::int64_t> indexes;
  for (const PositionRead& read : reads) {
    if (read.exists) indexes.push_back(read.ahead);
  }
  std::ranges::sort(indexes);
  return indexes;
}

absl::StatusOr<std::vector<RankedItem>> VisibleRanking::After(const std::optional<Entry>& after,
                                                              std::size_t limit) {
  Conclude();
  TALLY_ASSIGN_OR_RETURN(
      Page page, PageWithHidden({.after = after, .limit = limit, .placed = after.has_value()}));
  const auto is_hidden = [&](const auto& item) { return hidden_.contains(item.key); };
  // The first page holds every hidden key that would outrank its items.
  if (!after) std::erase_if(page.entries, is_hidden);
  std::vector<RankedItem> items = WithRanks(std::move(page.entries), page.ahead, page.above);
  if (after) {
    TALLY_ASSIGN_OR_RETURN(const std::vector<Count> hidden, HiddenCounts());
    std::erase_if(items, is_hidden);
    for (RankedItem& item : items) item.rank -= CountGreater(hidden, item.count);
  }
  items.resize(std::min(items.size(), limit));
  return items;
}

absl::StatusOr<std::vector<RankedItem>> VisibleRanking::Around(std::string_view key,
                                                               std::size_t around) {
  if (hidden_.contains(key)) return std::vector<RankedItem>();
  if (around == 0) return Alone(key);
  CounterRead own{.key = key};
  TALLY_RETURN_IF_ERROR(view_->ReadCounts({&own, 1}));
  if (!own.exists) return std::vector<RankedItem>();
  const Entry entry{std::string(key), own.count};
  TALLY_ASSIGN_OR_RETURN(Page higher,
                         PageWithHidden({.after = entry, .limit = around + 1, .reverse = true}));
  std::erase_if(higher.entries, [&](const Entry& other) { return hidden_.contains(other.key); });
  std::optional<Entry> start;
  if (higher.entries.size() > around) start = std::move(higher.entries[around]);
  return After(start, std::min(higher.entries.size(), around) + 1 + around);
}

absl::StatusOr<std::vector<RankedItem>> VisibleRanking::Alone(std::string_view key) {
  PositionRead own{.key = key};
  Conclude();
  TALLY_RETURN_IF_ERROR(view_->ReadPositions(Ties::kShared, {&own, 1}));
  if (!own.exists) return std::vector<RankedItem>();
  TALLY_ASSIGN_OR_RETURN(const std::vector<Count> hidden, HiddenCounts());
  const std::int64_t above = own.ahead - CountGreater(hidden, own.count);
  return WithRanks({{std::string(key), own.count}}, above, above);
}

absl::StatusOr<std::int64_t> VisibleRanking::Size() {
  TALLY_ASSIGN_OR_RETURN(const std::int64_t size, view_->ReadSize());
  TALLY_ASSIGN_OR_RETURN(const std::vector<Count> hidden, HiddenCounts());
  return std::max<std::int64_t>(size - std::ssize(hidden), 0);
}

absl::StatusOr<std::vector<Entry>> VisibleRanking::Between(const Range& range, std::size_t listed) {
  if (range.start < 0 && range.stop < 0) {
    // The far end is the start of the other order, and nothing need be skipped to reach it.
    const Range mirrored{-(range.stop + 1), -(range.start + 1), !range.descending};
    TALLY_ASSIGN_OR_RETURN(std::vector<Entry> entries, Between(mirrored, listed));
    std::ranges::reverse(entries);
    return entries;
  }
  const auto room = static_cast<std::int64_t>(kMaxRangeItems - listed);
  // Most ranges are near the start, where the size makes no difference.
  std::int64_t size = std::numeric_limits<std::int64_t>::max();
  if (range.start < 0 || range.stop < 0 || range.stop >= room) {
    TALLY_ASSIGN_OR_RETURN(size, Size());
  }
  const std::int64_t start =
      range.start < 0 ? std::max<std::int64_t>(size + range.start, 0) : range.start;
  const std::int64_t stop = range.stop < 0 ? size + range.stop : std::min(range.stop, size - 1);
  if (start > stop) return std::vector<Entry>();
  const std::int64_t length = stop - start + 1;
  if (length > room) {
    return Error(ErrorCode::kInvalid, "{} counters asked for; read at most {} at a time",
                 listed + length, kMaxRangeItems);
  }
  // On Google's stores, an app may have made counters that the size does not include yet.
  return Slice(start, range.stop == -1 ? room : length, range.descending);
}

absl::StatusOr<std::vector<Entry>> VisibleRanking::Slice(std::int64_t start, std::size_t limit,
                                                         bool descending) {
  if (start > 0) {
    TALLY_ASSIGN_OR_RETURN(const std::vector<std::int64_t> hidden, HiddenIndexes(descending));
    for (const std::int64_t index : hidden) {
      if (index < start) ++start;
    }
  }
  Conclude();
  TALLY_ASSIGN_OR_RETURN(Page page,
                         PageWithHidden({.skip = start, .limit = limit, .reverse = !descending}));
  std::erase_if(page.entries, [&](const Entry& entry) { return hidden_.contains(entry.key); });
  page.entries.resize(std::min(page.entries.size(), limit));
  return std::move(page.entries);
}

absl::Status VisibleRanking::Indexes(std::span<PositionRead> positions, bool descending) {
  Conclude();
  TALLY_RETURN_IF_ERROR(view_->ReadPositions(OrderOf(descending), positions));
  if (hidden_.empty()) return absl::OkStatus();
  TALLY_ASSIGN_OR_RETURN(const std::vector<std::int64_t> hidden, HiddenIndexes(descending));
  for (PositionRead& position : positions) {
    position.exists = position.exists && !hidden_.contains(position.key);
    position.ahead -= std::ranges::lower_bound(hidden, position.ahead) - hidden.begin();
  }
  return absl::OkStatus();
}

}  // namespace tally
