#include "store/embedded/checkpoint.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "store/embedded/keys.h"
#include "store/embedded/stored_set.h"

namespace tally::embedded {
namespace {

// What a set adds to a step beyond its pages.
constexpr std::size_t kSetOverheadBytes = 128;

// Replaces the set's pages from a key on, for as many bytes as `room` allows, and counts those off.
// Gives the key to go on from, if there is more.
absl::StatusOr<std::optional<std::string>> StagePages(const Database& database,
                                                      const ResidentSets& sets, const Resident& set,
                                                      std::string_view from, std::size_t& room,
                                                      Writes& writes) {
  std::vector<std::pair<std::string, std::string>> rows;
  const auto keep = [&](std::string_view key, std::string_view page) {
    rows.emplace_back(key, page);
    room -= std::min(room, page.size());
  };
  PageWriter pages(set.key(), keep);
  std::optional<std::string_view> through;
  Summary summary;
  {
    const absl::ReaderMutexLock lock(sets.mutex());
    set.counters.Scan(from, [&](std::string_view key, Count count) {
      pages.Add(key, count);
      return room > 0;
    });
    summary = set.counters.summary();
  }
  if (room == 0) through = pages.last_key();
  pages.Finish();

  TALLY_RETURN_IF_ERROR(StoredSet(database, set.key()).StageDeletion(from, through, writes));
  for (const auto& [key, page] : rows) writes.Put(Family::kSets, key, page);
  if (through) return KeyAfter(*through);
  StageHeader(set.key(), summary, writes);
  room -= std::min(room, kSetOverheadBytes);
  return std::nullopt;
}

}  // namespace

absl::StatusOr<JournalPosition> WriteCheckpoint(Database& database, const ResidentSets& sets,
                                                JournalPosition last, std::size_t step_bytes,
                                                const std::stop_token& stop) {
  JournalPosition position;
  std::vector<Pin> changed;
  {
    const absl::ReaderMutexLock lock(sets.mutex());
    position = sets.position();
    for (const Pin& set : sets.all()) {
      if (set->changed_at > last.sequence) changed.push_back(set);
    }
  }
  if (position.sequence == last.sequence) return last;

  std::string from;
  do {
    if (stop.stop_requested()) return last;
    Writes writes(database);
    for (std::size_t room = step_bytes; room > 0 && !changed.empty();) {
      TALLY_ASSIGN_OR_RETURN(const std::optional<std::string> next,
                             StagePages(database, sets, *changed.back(), from, room, writes));
      from = next.value_or("");
      if (!next) changed.pop_back();
    }
    if (changed.empty()) {
      writes.Put(Family::kSets, RowKey(kCheckpointRow), NumberKey(position.sequence));
    }
    TALLY_RETURN_IF_ERROR(database.Write(writes).cause);
  } while (!changed.empty());
  TALLY_RETURN_IF_ERROR(database.DropJournalBefore(NumberKey(position.sequence + 1)));
  return position;
}

}  // namespace tally::embedded
