#include "engine/rolling_scan.h"

#include <algorithm>
#include <limits>

#include "core/string_map.h"

namespace tally {
namespace {

constexpr std::size_t kMaxPageEntries = 4096;
constexpr std::size_t kPrefetchAhead = 8;

// A rolling sum that overflows ranks at the limit. Reading its count gives the error.
Count SaturatingAdd(Count a, Count b) {
  using Limits = std::numeric_limits<Count>;
  return CheckedAdd(a, b).value_or(b > 0 ? Limits::max() : Limits::min());
}

void SortAndTrim(Leaders& leaders, std::size_t most) {
  std::erase_if(leaders.entries, [&](const Entry& entry) {
    return entry.count == 0 || (leaders.boundary && RanksBefore(*leaders.boundary, entry));
  });
  const auto kept = static_cast<std::ptrdiff_t>(std::min(most, leaders.entries.size()));
  std::ranges::partial_sort(leaders.entries, leaders.entries.begin() + kept, RanksBefore);
  if (leaders.entries.size() <= most) return;
  leaders.entries.resize(most);
  leaders.entries.shrink_to_fit();
  leaders.boundary = leaders.entries.back();
}

// A sum over some of the days; bit n of `met` stands for day n.
struct Partial {
  Count sum = 0;
  std::uint32_t met = 0;
};

// Completes each entry's count with the days that `met` lacks.
absl::Status AddMissingDays(Store& store, std::span<const SetName> days, std::span<Entry> entries,
                            std::span<const std::uint32_t> met) {
  std::vector<CounterRead> reads;
  std::vector<Entry*> owners;
  for (std::size_t next = 0; next < entries.size(); reads.clear(), owners.clear()) {
    for (; next < entries.size() && reads.size() < kMaxPageEntries; ++next) {
      for (std::uint32_t day = 0; day < days.size(); ++day) {
        if (((met[next] >> day) & 1U) != 0) continue;
        reads.push_back({.set = day, .key = entries[next].key});
        owners.push_back(&entries[next]);
      }
    }
    if (!reads.empty()) TALLY_RETURN_IF_ERROR(store.Read({.sets = days, .counters = reads}));
    for (std::size_t i = 0; i < reads.size(); ++i) {
      owners[i]->count = SaturatingAdd(owners[i]->count, reads[i].count);
    }
  }
  return absl::OkStatus();
}

class Walk {
 public:
  Walk(Store& store, const Board& board, std::span<const SetName> days)
      : store_(store), board_(board), days_(days), reached_(days.size()) {}

  absl::Status Descend(std::size_t entries) {
    for (std::size_t day = 0; day < days_.size(); ++day) {
      const std::uint32_t bit = 1U << day;
      for (std::size_t left = entries; left > 0 && (ended_ & bit) == 0;) {
        const PageQuery query{.after = reached_[day], .limit = std::min(left, kMaxPageEntries)};
        TALLY_ASSIGN_OR_RETURN(const Page page, store_.ReadPage(days_[day], query));
        Meet(page.entries, bit);
        if (page.entries.size() < query.limit) ended_ |= bit;
        if (!page.entries.empty()) reached_[day] = page.entries.back();
        left -= query.limit;
      }
    }
    return absl::OkStatus();
  }

  [[nodiscard]] bool ended() const { return ended_ == (std::uint64_t{1} << days_.size()) - 1; }

  // The nth best by what has been met of it, unless a counter not yet met could outrank that.
  [[nodiscard]] std::optional<Entry> SafeBoundary(std::size_t nth) const {
    const Count least = ended() ? std::numeric_limits<Count>::min() : Ceiling({});
    std::vector<std::pair<Count, std::string_view>> sums;
    for (const auto& [key, partial] : met_) {
      if (partial.sum != 0 && partial.sum >= least) sums.emplace_back(partial.sum, key);
    }
    if (sums.size() < nth) return std::nullopt;
    const auto place = sums.begin() + static_cast<std::ptrdiff_t>(nth - 1);
    std::ranges::nth_element(sums, place, std::greater());
    Entry boundary{std::string(place->second), place->first};
    if (ended()) return boundary;

    // To reach its ceiling a counter must tie with the last entry of every day, so come after each.
    Entry ceiling{.count = least};
    for (std::size_t day = 0; day < days_.size(); ++day) {
      if (Gain(day) > 0 && (ceiling.key.empty() || reached_[day]->key < ceiling.key)) {
        ceiling.key = reached_[day]->key;
      }
    }
    return RanksBefore(ceiling, boundary) ? std::nullopt : std::optional(std::move(boundary));
  }

  absl::StatusOr<Leaders> Complete(std::optional<Entry> boundary) {
    Leaders leaders{.boundary = std::move(boundary)};
    std::vector<std::uint32_t> met;
    for (const auto& [key, partial] : met_) {
      Entry best_case{key, Ceiling(partial)};
      if (leaders.boundary && RanksBefore(*leaders.boundary, best_case)) continue;
      leaders.entries.push_back({std::move(best_case.key), partial.sum});
      met.push_back(partial.met | ended_);
    }
    TALLY_RETURN_IF_ERROR(AddMissingDays(store_, days_, leaders.entries, met));
    return leaders;
  }

 private:
  void Meet(std::span<const Entry> entries, std::uint32_t day_bit) {
    for (std::size_t i = 0; i < entries.size(); ++i) {
      if (i + kPrefetchAhead < entries.size()) met_.prefetch(entries[i + kPrefetchAhead].key);
      if (board_.settings.hidden.contains(entries[i].key)) continue;
      Partial& partial = met_[entries[i].key];
      if ((partial.met & day_bit) != 0) continue;  // It fell while we walked.
      partial = {SaturatingAdd(partial.sum, entries[i].count), partial.met | day_bit};
    }
  }

  // The most that a counter not met in this day can have in it.
  [[nodiscard]] Count Gain(std::size_t day) const {
    return ((ended_ >> day) & 1U) != 0 ? 0 : std::max<Count>(reached_[day]->count, 0);
  }

  [[nodiscard]] Count Ceiling(Partial partial) const {
    for (std::size_t day = 0; day < days_.size(); ++day) {
      if (((partial.met >> day) & 1U) == 0) partial.sum = SaturatingAdd(partial.sum, Gain(day));
    }
    return partial.sum;
  }

  Store& store_;
  const Board& board_;
  std::span<const SetName> days_;
  std::vector<std::optional<Entry>> reached_;
  std::uint32_t ended_ = 0;
  StringMap<Partial> met_;
};

}  // namespace

bool RanksBefore(const Entry& a, const Entry& b) {
  return std::tie(a.count, a.key) > std::tie(b.count, b.key);
}

absl::StatusOr<Leaders> ScanRolling(Store& store, const Board& board, std::span<const SetName> days,
                                    std::size_t least, std::size_t most) {
  Walk walk(store, board, days);
  TALLY_RETURN_IF_ERROR(walk.Descend(most));
  for (std::size_t depth = most;;) {
    std::optional<Entry> boundary = walk.SafeBoundary(most);
    if (boundary || walk.ended()) {
      TALLY_ASSIGN_OR_RETURN(Leaders leaders, walk.Complete(std::move(boundary)));
      SortAndTrim(leaders, most);
      // Negative counts in the days not met may have pulled too many below the boundary.
      if (leaders.entries.size() >= least || walk.ended()) return leaders;
    }
    // Small steps overshoot little, and large ones take few round trips.
    const std::size_t step = std::max(depth / 4, std::min(depth, kMaxPageEntries));
    TALLY_RETURN_IF_ERROR(walk.Descend(step));
    depth += step;
  }
}

absl::Status UpdateLeaders(Store& store, std::span<const SetName> days, const StringSet& keys,
                           std::size_t most, Leaders& leaders) {
  std::vector<Entry> updated;
  updated.reserve(keys.size());
  for (const std::string& key : keys) updated.push_back({.key = key});
  TALLY_RETURN_IF_ERROR(
      AddMissingDays(store, days, updated, std::vector<std::uint32_t>(keys.size())));
  std::erase_if(leaders.entries, [&](const Entry& entry) { return keys.contains(entry.key); });
  std::ranges::move(updated, std::back_inserter(leaders.entries));
  SortAndTrim(leaders, most);
  return absl::OkStatus();
}

}  // namespace tally
