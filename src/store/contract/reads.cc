#include "store/contract/reads.h"

#include <absl/time/clock.h>

namespace tally::contract {
namespace {

// Ends a walk whose pages go round in circles.
constexpr int kMaxPages = 5000;

}  // namespace

void Must(const absl::Status& status) { EXPECT_TRUE(status.ok()) << status; }

bool Eventually(const std::function<bool()>& condition) {
  const absl::Time deadline = absl::Now() + absl::Seconds(30);
  while (!condition()) {
    if (absl::Now() > deadline || testing::Test::HasFailure()) return false;
    absl::SleepFor(absl::Milliseconds(25));
  }
  return true;
}

Counts ReadCounts(Store& store, const SetName& set, const std::vector<std::string>& keys) {
  std::vector<CounterRead> reads;
  reads.reserve(keys.size());
  for (const std::string& key : keys) reads.push_back({.key = key});
  Must(store.Read({.sets = {&set, 1}, .counters = reads}));
  Counts counts;
  for (const CounterRead& read : reads) {
    Must(read.refusal);
    if (read.exists || read.count != 0) counts.emplace(read.key, read.count);
    EXPECT_TRUE(read.exists || read.count == 0) << read.key;
  }
  return counts;
}

Summary ReadSummary(Store& store, const SetName& set) {
  SummaryRead read;
  Must(store.Read({.sets = {&set, 1}, .summaries = {&read, 1}}));
  return read.summary;
}

Marks ReadMarks(Store& store, const std::vector<MarkName>& names) {
  std::vector<MarkRead> reads;
  reads.reserve(names.size());
  for (const MarkName& name : names) reads.push_back({.name = name});
  Must(store.Read({.marks = reads}));
  Marks marks;
  for (const MarkRead& read : reads) {
    if (read.mark) marks.emplace(read.name, *read.mark);
  }
  return marks;
}

std::vector<Entry> WalkRanking(Store& store, const SetName& set, PageQuery query) {
  std::vector<Entry> all;
  for (int pages = 0; pages < kMaxPages; ++pages) {
    const std::vector<Entry> page = Must(store.ReadPage(set, query)).entries;
    EXPECT_LE(page.size(), query.limit);
    all.insert(all.end(), page.begin(), page.end());
    if (page.size() < query.limit) break;
    query.after = page.back();
  }
  return all;
}

std::vector<Entry> WalkKeys(Store& store, const SetName& set, KeyQuery query) {
  std::vector<Entry> all;
  for (int pages = 0; pages < kMaxPages; ++pages) {
    const std::vector<Entry> page = Must(store.ScanKeys(set, query));
    EXPECT_LE(page.size(), query.limit);
    all.insert(all.end(), page.begin(), page.end());
    if (page.size() < query.limit) break;
    query.after = page.back().key;
  }
  return all;
}

Marks WalkMarks(Store& store, MarkQuery query) {
  Marks all;
  for (int pages = 0; pages < kMaxPages; ++pages) {
    const MarkPage page = Must(store.ScanMarks(query));
    EXPECT_LE(page.marks.size(), query.limit);
    for (const StoredMark& stored : page.marks) {
      EXPECT_TRUE(all.emplace(stored.name, stored.mark).second)
          << "scanned twice: " << testing::PrintToString(stored.name);
    }
    if (page.cursor.empty()) break;
    query.cursor = page.cursor;
  }
  return all;
}

Contents TakeSnapshot(Store& store, std::function<void()> during) {
  Contents contents;
  const auto expect_board = [&](const std::string& board) {
    EXPECT_TRUE(board.empty() || contents.marks.contains(BoardMark(board)))
        << "something of " << board << " came before its mark";
  };
  Must(store.Snapshot({
      .mark =
          [&](const StoredMark& stored) {
            if (during) std::exchange(during, nullptr)();
            EXPECT_TRUE(contents.marks.emplace(stored.name, stored.mark).second);
            expect_board(stored.name.board);
            return absl::OkStatus();
          },
      .counters =
          [&](const SetName& set, std::span<const Entry> entries) {
            expect_board(set.board);
            for (const Entry& entry : entries) {
              EXPECT_TRUE(contents.sets[IdOf(set)].emplace(entry.key, entry.count).second);
            }
            return absl::OkStatus();
          },
  }));
  return contents;
}

void ExpectSameContents(const Contents& contents, Model model) {
  std::erase_if(model.sets, [](const auto& set) { return set.second.empty(); });
  EXPECT_EQ(contents.sets, model.sets);
  EXPECT_EQ(contents.marks, model.marks);
}

}  // namespace tally::contract
