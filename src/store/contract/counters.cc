// Counters, summaries and rankings. Verify() reads each in every way that a store offers.
#include <algorithm>
#include <chrono>
#include <future>
#include <limits>

#include "store/contract/contract.h"
#include "store/contract/reads.h"

namespace tally::contract {
namespace {

using enum CounterChange::Kind;

constexpr Count kHighest = std::numeric_limits<Count>::max();
constexpr Count kLowest = std::numeric_limits<Count>::min();

Edit Adding(const SetName& set, const Counts& amounts) {
  Edit edit;
  for (const auto& [key, amount] : amounts) edit.counters.push_back({set, key, amount});
  return edit;
}

TEST_P(StoreContract, ReadsASetNeverWrittenAsEmpty) {
  for (const SetName& set : {likes_, Period(likes_, "y2026"), SetName{"nowhere", 1}}) {
    model().sets[IdOf(set)] = {};
  }
  Verify();
  Must(store().Read({}));
  Must(store().Health());
}

TEST_P(StoreContract, AddsToCountersAndKeepsTheirSummary) {
  Apply(Adding(likes_, {{"a", 3}, {"b", 5}, {"created at zero", 0}}));
  EXPECT_EQ(ReadCounts(store(), likes_, {"a", "z"}), (Counts{{"a", 3}}));
  Apply(Adding(likes_, {{"a", 4}, {"b", -5}, {"c", -2}}));
  Verify();
  EXPECT_EQ(ReadSummary(store(), likes_), (Summary{.total = 5, .size = 4}));
}

TEST_P(StoreContract, AssignsAndRemovesCounters) {
  Apply(Adding(likes_, {{"a", 3}, {"b", 5}, {"c", 1}, {"d", 2}}));
  Apply({.counters = {{likes_, "a", 100, kAssign},
                      {likes_, "b", 0, kRemove},
                      {likes_, "c", 0, kAssign},
                      {likes_, "d", 1, kAdd},
                      {likes_, "new", -4, kAssign}}});
  Verify();
  Apply(Adding(likes_, {{"a", 1}, {"b", 1}}));
  Verify();
}

TEST_P(StoreContract, KeepsBoardsAndPeriodsApart) {
  const SetName longer = {.board = "likes.2", .generation = likes_.generation};
  const SetName upper = {.board = "Likes:" + std::string(58, '-'), .generation = 1};
  Edit edit = {
      .marks = {{BoardMark(longer.board), Mark{"1"}}, {BoardMark(upper.board), Mark{"2"}}}};
  Count amount = 0;
  for (const SetName& set : {likes_, views_, longer, upper, Period(likes_, "d2026-10-19"),
                             Period(likes_, "w2026-10-19"), Period(views_, "m2026-10")}) {
    edit.counters.push_back({set, "same", ++amount});
  }
  Apply(edit);
  Verify();
}

TEST_P(StoreContract, HasNoZeroInACalendarSet) {
  const SetName day = Period(likes_, "d2026-10-24");
  Apply(Adding(day, {{"undone", 2}, {"kept", 1}, {"assigned", 1}, {"zero", 0}}));
  Apply(Adding(day, {{"undone", -2}, {"negative", -1}}));
  Verify();
  Apply({.counters = {{day, "assigned", 0, kAssign}, {day, "undone", 6}}});
  Verify();
  EXPECT_EQ(ReadSummary(store(), day), (Summary{.total = 6, .size = 3}));
}

TEST_P(StoreContract, KeepsAwkwardKeysAsTheyAre) {
  // Random, so that no store can compress it under a limit.
  std::string longest;
  for (unsigned state = 1; longest.size() < kMaxKeyBytes; state = state * 1103515245 + 12345) {
    longest += static_cast<char>('!' + (state >> 16U) % 94);
  }
  std::string cats = "/";
  while (cats.size() < kMaxKeyBytes) cats += "猫";
  const std::vector<std::string> keys = {"a/b",
                                         "a%2Fb",
                                         "a",
                                         "A",
                                         "a ",
                                         " ",
                                         ".",
                                         "..",
                                         "/",
                                         "//",
                                         "__x__",
                                         "猫",
                                         "😀",
                                         "ｚ",
                                         "NULL",
                                         "%",
                                         "\\",
                                         "007",
                                         "\u00e9",
                                         "e\u0301",
                                         "\"{,}",
                                         "'; --",
                                         cats,
                                         longest,
                                         longest.substr(1),
                                         longest.substr(0, kMaxKeyBytes - 1) + " "};
  Edit edit;
  for (const std::string& key : keys) {
    edit.counters.push_back({likes_, key, 1});
    edit.counters.push_back({Period(likes_, "d2026-10-24"), key, std::ssize(key)});
    edit.marks.push_back({MarkOf(MarkKind::kGift, likes_, key, "user"), Mark{key}});
    edit.marks.push_back({MarkOf(MarkKind::kTitle, likes_, key), Mark{key}});
  }
  Apply(edit);
  Verify();
  Reopen();
  Verify();
}

TEST_P(StoreContract, IsExactOverAllSixtyFourBits) {
  constexpr Count kPastDoubles = Count{1} << 53U;
  Apply({.counters = {{likes_, "high", kHighest - 1},
                      {likes_, "low", kLowest + 1},
                      {likes_, "a", kPastDoubles},
                      {likes_, "b", kPastDoubles},
                      {views_, "swing", kHighest}},
         .exclusive = true});
  Apply({.counters = {{likes_, "high", 1}, {likes_, "low", -1}, {likes_, "a", 1}},
         .exclusive = true});
  Verify();
  // Neither this counter's difference nor its total's fits a Count.
  Apply({.counters = {{views_, "swing", kLowest, kAssign}}});
  Reopen();
  Verify();
}

TEST_P(StoreContract, PagesFromAPlaceWhereNoCounterIs) {
  Apply(Adding(likes_, {{"a", 9}, {"b", 7}, {"c", 7}, {"d", 7}, {"e", 4}}));
  Verify();
  const std::vector<Entry> was = WalkRanking(store(), likes_, {.limit = 10});
  ASSERT_EQ(was.size(), 5);
  Apply({.counters = {{likes_, was[2].key, 0, kRemove}}});
  Settle(store(), likes_);

  const auto page = [&](const Entry& after, bool reverse) {
    return Must(store().ReadPage(
        likes_, {.after = after, .limit = 10, .reverse = reverse, .placed = !reverse}));
  };
  const Page rest = page(was[2], false);
  EXPECT_EQ(rest.entries, (std::vector{was[3], was[4]}));
  EXPECT_EQ(rest.ahead, 2);
  EXPECT_EQ(rest.above, 1);
  EXPECT_EQ(page(was[2], true).entries, (std::vector{was[1], was[0]}));
  EXPECT_EQ(page({"a", 5}, false).entries, std::vector{was[4]});
  EXPECT_EQ(page({"a", 5}, false).above, 3);
  EXPECT_EQ(page({"z", kHighest}, false).entries.size(), 4);
  EXPECT_EQ(page({"z", kLowest}, true).entries.size(), 4);
  EXPECT_TRUE(page({"z", kLowest}, false).entries.empty());
}

TEST_P(StoreContract, AViewOfARankingKeepsItsMoment) {
  Apply(Adding(likes_, {{"a", 9}, {"b", 7}}));
  Settle(store(), likes_);
  std::future<void> commit;
  const std::unique_ptr<RankingView> view = Must(store().OpenRanking(likes_));
  ASSERT_NE(view, nullptr);
  EXPECT_EQ(Must(view->ReadSize()), 2);
  commit = std::async(std::launch::async, [&] {
    Apply(Adding(likes_, {{"b", 5}, {"c", 20}}));
    Settle(store(), likes_);
  });
  // A store with one server may make the commit wait for the view.
  commit.wait_for(std::chrono::milliseconds(store().traits().shared ? 30'000 : 100));

  CounterRead count{.key = "b"};
  Must(view->ReadCounts({&count, 1}));
  EXPECT_EQ(count.count, 7);
  PositionRead position{.key = "a"};
  Must(view->ReadPositions(Ties::kOrdered, {&position, 1}));
  EXPECT_EQ(position.ahead, 0);
  EXPECT_EQ(Must(view->ReadSize()), 2);
  view->EndWithNextRead();
  EXPECT_EQ(Must(view->ReadPage({.limit = 5})).entries, (std::vector<Entry>{{"a", 9}, {"b", 7}}));
}

TEST_P(StoreContract, ScansKeysByALiteralPrefix) {
  const Counts counts = {{"/a", 1},   {"/a/1", 2}, {"/a/2", 3}, {"/a/😀", 4}, {"/a0", 5},
                         {"/A/1", 6}, {"%", 7},    {"_a", 8},   {"猫", 9},    {"猫猫", 10}};
  Apply(Adding(likes_, counts));
  Settle(store(), likes_);
  for (const char* prefix : {"/a/", "/a", "%", "_", "猫", "/b"}) {
    Counts found;
    for (const Entry& entry : WalkKeys(store(), likes_, {.prefix = prefix, .limit = 2})) {
      EXPECT_TRUE(found.emplace(entry.key, entry.count).second);
    }
    Counts expected = counts;
    std::erase_if(expected, [&](const auto& entry) { return !entry.first.starts_with(prefix); });
    EXPECT_EQ(found, expected) << prefix;
  }
}

TEST_P(StoreContract, ScansKeysInAnOrderThatCountingLeavesAlone) {
  Apply(Adding(likes_, {{"a", 1}, {"b", 2}, {"c", 3}, {"d", 4}}));
  Settle(store(), likes_);
  const std::vector<Entry> was = WalkKeys(store(), likes_, {.limit = 10});
  ASSERT_EQ(was.size(), 4);
  Apply({.counters = {{likes_, was[1].key, 0, kRemove}, {likes_, was[3].key, 50}}});
  Settle(store(), likes_);
  EXPECT_EQ(WalkKeys(store(), likes_, {.after = was[1].key, .limit = 10}),
            (std::vector{was[2], Entry{was[3].key, was[3].count + 50}}));
}

TEST_P(StoreContract, CommitsALargeBatch) {
  Edit edit;
  for (int i = 0; i < GetParam().counters_in_large_batch; ++i) {
    edit.counters.push_back({likes_, fmt::format("/post/{}", i), i % 17});
    edit.marks.push_back(
        {MarkOf(MarkKind::kId, likes_, "", fmt::format("{}", i)), Mark{"seen", Tomorrow()}});
  }
  Apply(edit);
  Apply({.counters = edit.counters});
  Verify();
}

TEST_P(StoreContract, RecountsToWhatItHad) {
  Apply(Adding(likes_, {{"a", 3}, {"b", 5}}));
  Must(store().Recount(likes_));
  Verify();
}

}  // namespace
}  // namespace tally::contract
