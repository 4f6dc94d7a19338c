#include "store/google/ledger.h"

#include <algorithm>

namespace tally::google {
namespace {

constexpr std::size_t kRememberedWrites = 128;
constexpr std::size_t kMaxChangedBytes = 32U << 10U;
constexpr std::size_t kMaxNews = 16;
constexpr std::size_t kMaxNewsBytes = 96U << 10U;

}  // namespace

void WriteLog::Append(std::int64_t id) {
  ++sequence;
  ids.push_back(id);
  if (ids.size() > kRememberedWrites) ids.erase(ids.begin());
}

std::optional<std::int64_t> WriteLog::IdOfWrite(std::int64_t number) const {
  const std::int64_t back = sequence - number;
  if (back < 0 || back >= std::ssize(ids)) return std::nullopt;
  return *(ids.rbegin() + back);
}

void ChangedKeys::Add(const std::string& key) {
  if (!any && keys.insert(key).second) bytes += key.size() + 3;
  if (bytes > kMaxChangedBytes) AddAll();
}

void ChangedKeys::Add(const ChangedKeys& more) {
  if (more.any) AddAll();
  for (const std::string& key : more.keys) Add(key);
}

void Head::Announce(absl::Time now, ChangedKeys changed) {
  news.push_back({news.empty() ? 1 : news.back().number + 1, now, std::move(changed)});
  std::size_t bytes = 0;
  std::size_t kept = 0;
  for (auto item = news.rbegin(); item != news.rend() && kept < kMaxNews; ++item, ++kept) {
    bytes += item->changed.bytes;
    if (bytes > kMaxNewsBytes) break;
  }
  news.erase(news.begin(), news.end() - static_cast<std::ptrdiff_t>(kept));
}

bool Head::has_chores() const {
  return std::ranges::any_of(generations, [](const auto& item) {
    return item.second.retired || item.second.owes_recount;
  });
}

SetName Head::SetOf(Generation generation, std::string period) const {
  SetName set = {.board = board, .generation = generation, .period = std::move(period)};
  const auto state = generations.find(generation);
  if (set.period.empty() && state != generations.end() && state->second.placement != Placement()) {
    set.placement = std::make_shared<const Placement>(state->second.placement);
  }
  return set;
}

Summary Ledger::Unfolded(Generation generation, std::string_view period) const {
  Summary sum;
  for (const Lane& lane : lanes) {
    for (const LaneEntry& entry : lane.entries) {
      for (const Posting& posting : entry.postings) {
        if (posting.generation == generation && posting.period == period) sum = sum + posting.added;
      }
    }
  }
  return sum;
}

bool Ledger::all_folded() const {
  return std::ranges::all_of(lanes, [](const Lane& lane) { return lane.entries.empty(); });
}

}  // namespace tally::google
