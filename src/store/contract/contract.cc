#include "store/contract/contract.h"

#include <algorithm>

#include "store/contract/reads.h"

namespace tally::contract {
namespace {

Counts AsCounts(const std::vector<Entry>& entries) {
  Counts counts;
  for (const Entry& entry : entries) counts.emplace(entry.key, entry.count);
  return counts;
}

// Divides any number of items into a few pages.
std::size_t PageLimit(std::size_t items) { return std::min<std::size_t>(items / 3 + 1, 1000); }

std::int64_t CountAbove(const std::vector<Entry>& ranking, Count count) {
  return std::ranges::count_if(ranking, [&](const Entry& entry) { return entry.count > count; });
}

void VerifyPlace(Store& store, const SetName& set, const std::vector<Entry>& ranking,
                 std::int64_t place) {
  SCOPED_TRACE(fmt::format("place {}", place));
  const auto first = ranking.begin() + place;
  const std::vector<Entry> expected(first,
                                    first + std::min<std::int64_t>(2, ranking.end() - first));
  const std::int64_t above = CountAbove(ranking, first->count);

  std::vector<PageQuery> queries = {{.skip = place, .limit = 2, .placed = true}};
  if (place > 0) queries.push_back({.after = first[-1], .limit = 2, .placed = true});
  for (const PageQuery& query : queries) {
    const Page page = Must(store.ReadPage(set, query));
    EXPECT_EQ(page.entries, expected);
    EXPECT_EQ(page.ahead, place);
    EXPECT_EQ(page.above, above);
  }
  const PageQuery back = {.skip = std::ssize(ranking) - 1 - place, .limit = 1, .reverse = true};
  EXPECT_EQ(Must(store.ReadPage(set, back)).entries, std::vector<Entry>{*first});

  for (const auto& [ties, ahead] :
       {std::pair(Ties::kShared, above), {Ties::kOrdered, place}, {Ties::kReversed, back.skip}}) {
    std::vector<PositionRead> reads = {{.key = "never written"}, {.key = first->key}};
    Must(Must(store.OpenRanking(set))->ReadPositions(ties, reads));
    EXPECT_FALSE(reads[0].exists);
    EXPECT_TRUE(reads[1].exists);
    EXPECT_EQ(reads[1].count, first->count);
    EXPECT_EQ(reads[1].ahead, ahead);
  }
}

void VerifyRanking(Store& store, const SetName& set, Model& model, bool own_tie_order) {
  const std::vector<Entry> expected = model.RankingOf(set);
  const std::size_t limit = PageLimit(expected.size());
  const std::vector<Entry> ranking = WalkRanking(store, set, {.limit = limit});
  ASSERT_EQ(AsCounts(ranking), AsCounts(expected));
  ASSERT_EQ(ranking.size(), expected.size());
  ASSERT_TRUE(std::ranges::is_sorted(ranking, std::greater(), &Entry::count));
  if (!own_tie_order) {
    ASSERT_EQ(ranking, expected);
  }
  EXPECT_EQ(WalkRanking(store, set, {.limit = limit + 1, .reverse = true}),
            std::vector(ranking.rbegin(), ranking.rend()));

  const std::int64_t size = std::ssize(ranking);
  EXPECT_TRUE(Must(store.ReadPage(set, {.skip = size, .limit = 1})).entries.empty());
  if (size == 0) return;
  for (const std::int64_t place : std::set<std::int64_t>{0, size / 3, size / 2, size - 1}) {
    VerifyPlace(store, set, ranking, place);
  }
}

void VerifyMarks(Store& store, const Model& model) {
  EXPECT_EQ(ReadMarks(store, {model.marks_used.begin(), model.marks_used.end()}), model.marks);

  std::map<MarkName, Marks> scans;
  for (const MarkName& name : model.marks_used) {
    const bool everywhere = name.kind == MarkKind::kBoard;
    Marks& marks = scans[{name.kind, everywhere ? "" : name.board, name.generation}];
    if (const auto mark = model.marks.find(name); mark != model.marks.end()) marks.insert(*mark);
  }
  for (const auto& [scan, marks] : scans) {
    const MarkQuery query = {.kind = scan.kind,
                             .board = scan.board,
                             .generation = scan.generation,
                             .limit = PageLimit(marks.size())};
    EXPECT_EQ(WalkMarks(store, query), marks);
  }
}

void VerifyPeriods(Store& store, const Model& model) {
  std::map<std::pair<std::string, Generation>, std::set<std::string>> boards;
  for (const auto& [id, counts] : model.sets) {
    const auto& [board, generation, period] = id;
    if (!period.empty() && !counts.empty()) boards[{board, generation}].insert(period);
  }
  for (const auto& [board, expected] : boards) {
    PeriodsRead read = {.board = board.first, .generation = board.second};
    Must(store.Read({.periods = {&read, 1}}));
    std::ranges::sort(read.periods);
    EXPECT_TRUE(std::ranges::includes(read.periods, expected))
        << testing::PrintToString(read.periods);
    EXPECT_EQ(std::ranges::adjacent_find(read.periods), read.periods.end());
    for (const std::string& period : read.periods) {
      EXPECT_TRUE(!period.empty() && model.sets.contains({read.board, read.generation, period}))
          << "a stray period: " << period;
    }
  }
}

}  // namespace

void StoreContract::SetUp() {
  database_ = GetParam().create();
  if (!database_) GTEST_SKIP() << "this backend cannot run here";
  store_ = Open();
  ASSERT_NE(store_, nullptr);
  Apply({.marks = {{BoardMark("likes"), Mark{"settings"}}, {BoardMark("views"), Mark{"others"}}}});
}

std::unique_ptr<Store> StoreContract::Open() { return Must(database_->Open()); }

void StoreContract::Reopen() {
  store_.reset();
  store_ = Open();
  TALLY_CHECK(store_ != nullptr);
}

void StoreContract::Apply(const Edit& edit) {
  const absl::Status status = Commit(store(), edit);
  ASSERT_TRUE(status.ok()) << status;
  model_.Apply(edit);
}

void StoreContract::Settle(Store& store, const SetName& set) {
  if (!GetParam().rankings_follow) return;
  Eventually([&] {
    return ReadSummary(store, set) == model_.SummaryOf(set) &&
           AsCounts(WalkRanking(store, set, {.limit = 1000})) == model_.sets[IdOf(set)];
  });
}

void StoreContract::Verify(Store& store) {
  for (const auto& [id, counts] : model_.sets) {
    const SetName set = {std::get<0>(id), std::get<1>(id), std::get<2>(id)};
    SCOPED_TRACE(testing::PrintToString(id));
    std::vector<std::string> keys(model_.keys_used[id].begin(), model_.keys_used[id].end());
    keys.emplace_back("never written");
    if (&store != store_.get()) Eventually([&] { return ReadCounts(store, set, keys) == counts; });
    EXPECT_EQ(ReadCounts(store, set, keys), counts);

    Settle(store, set);
    EXPECT_EQ(ReadSummary(store, set), model_.SummaryOf(set));
    VerifyRanking(store, set, model_, GetParam().own_tie_order);
    const std::vector<Entry> scanned = WalkKeys(store, set, {.limit = PageLimit(counts.size())});
    EXPECT_EQ(AsCounts(scanned), counts);
    EXPECT_EQ(scanned.size(), counts.size());
    if (HasFailure()) return;
  }
  VerifyMarks(store, model_);
  VerifyPeriods(store, model_);
  ExpectSameContents(TakeSnapshot(store), model_);
}

}  // namespace tally::contract
