#include "store/embedded/snapshot.h"

#include <absl/container/btree_map.h>

#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "store/embedded/journal.h"
#include "store/embedded/keys.h"
#include "store/embedded/marks.h"
#include "store/embedded/retirements.h"
#include "store/embedded/stored_set.h"

namespace tally::embedded {
namespace {

constexpr std::size_t kEntriesPerCall = 1000;

// What the journal says last of each counter that it names.
using Corrections = StringMap<std::optional<Count>>;

struct FrozenStore {
  Moment moment;
  StringSet retired;
  absl::btree_map<std::string, Corrections, std::less<>> sets;
};

absl::Status Freeze(const Database& database, FrozenStore& frozen) {
  frozen.moment = database.Freeze();
  TALLY_ASSIGN_OR_RETURN(frozen.retired, ReadRetirements(database, frozen.moment));
  TALLY_ASSIGN_OR_RETURN(const std::uint64_t checkpoint, ReadCheckpoint(database, frozen.moment));
  return ReplayJournal(database, frozen.moment, checkpoint,
                       [&](const JournalRecord& record, std::size_t /*bytes*/) {
                         for (const CounterWrite& write : record.counters) {
                           frozen.sets[record.sets[write.set]][write.key] = write.count;
                         }
                         for (const std::string_view life : record.retired)
                           frozen.retired.emplace(life);
                         return absl::OkStatus();
                       });
}

// Of all kinds, kBoard sorts first.
absl::Status SendMarks(const Database& database, const FrozenStore& frozen,
                       const SnapshotSink& sink) {
  Cursor rows(database, Family::kMarks, "", frozen.moment);
  for (bool more = rows.First(); more; more = rows.Next()) {
    if (frozen.retired.contains(LifeIn(rows.key().substr(1)))) continue;
    std::optional<Mark> mark = DecodeMark(rows.value());
    if (!mark) return database.Malformed("a bad mark");
    TALLY_RETURN_IF_ERROR(sink.mark({ParseMarkKey(rows.key()), *std::move(mark)}));
  }
  return rows.status();
}

absl::Status SendSet(StoredSet pages, const SetName& name, const Corrections& corrections,
                     const SnapshotSink& sink) {
  std::vector<Entry> entries;
  absl::Status sent;
  const auto send = [&](std::string_view key, Count count) {
    entries.push_back({std::string(key), count});
    if (entries.size() < kEntriesPerCall) return true;
    sent = sink.counters(name, std::exchange(entries, {}));
    return sent.ok();
  };
  TALLY_RETURN_IF_ERROR(pages.Scan("", [&](std::string_view key, Count count) {
    return corrections.contains(key) || send(key, count);
  }));
  for (const auto& [key, count] : corrections) {
    if (count && sent.ok()) send(key, *count);
  }
  return sent.ok() && !entries.empty() ? sink.counters(name, entries) : sent;
}

}  // namespace

absl::Status SendSnapshot(const Database& database, Upkeep& upkeep, const SnapshotSink& sink) {
  FrozenStore frozen;
  TALLY_RETURN_IF_ERROR(upkeep.WithShortJournal([&] { return Freeze(database, frozen); }));
  TALLY_RETURN_IF_ERROR(ListSets(database, frozen.moment, "", [&](std::string_view set_key) {
    frozen.sets.try_emplace(set_key);
    return absl::OkStatus();
  }));
  TALLY_RETURN_IF_ERROR(SendMarks(database, frozen, sink));
  for (const auto& [set_key, corrections] : frozen.sets) {
    if (frozen.retired.contains(LifeIn(set_key))) continue;
    TALLY_RETURN_IF_ERROR(SendSet(StoredSet(database, set_key, frozen.moment), ParseSetKey(set_key),
                                  corrections, sink));
  }
  return absl::OkStatus();
}

}  // namespace tally::embedded
