// Transactions: alone, beside readers, against another server's, and at random.
#include <algorithm>
#include <atomic>
#include <future>
#include <random>
#include <thread>

#include "store/contract/contract.h"
#include "store/contract/reads.h"
#include "testing/runs.h"

namespace tally::contract {
namespace {

// What an attempt read of the edit's first counter and mark, and whether it was applied.
struct Entrant {
  bool applied = false;
  Count count = 0;
  bool marked = false;
};

Entrant Finish(Attempt& attempt) {
  const CommitResult result = attempt.Commit();
  EXPECT_NE(result.outcome, Outcome::kUnknown) << result.cause;
  return {.applied = result.outcome == Outcome::kApplied,
          .count = attempt.counters().front().count,
          .marked = attempt.marks().front().mark.has_value()};
}

// The second server runs between the first one's read and its commit, unless locks make it wait.
std::pair<Entrant, Entrant> Race(Store& one, const Edit& first, Store& other, const Edit& second) {
  Attempt overtaken(one, first);
  std::future<Entrant> overtaking = std::async(std::launch::async, [&] {
    Attempt attempt(other, second);
    return Finish(attempt);
  });
  overtaking.wait_for(std::chrono::milliseconds(200));
  const Entrant run = Finish(overtaken);
  return {run, overtaking.get()};
}

// Over few keys and small amounts, so that ties, zeros and returning keys are common.
Edit RandomEdit(std::mt19937& random, std::span<SetName> boards) {
  const auto below = [&](unsigned bound) { return random() % bound; };
  Edit edit;
  for (SetName& board : boards) {
    if (below(25) == 0) {
      edit.retirements.push_back({board.board, board.generation});
      board.generation = 1000 + random();
      edit.marks.push_back({BoardMark(board.board), Mark{fmt::format("{}", board.generation)}});
    }
    const bool exclusive = below(4) == 0;
    for (int i = 0; i < 24; ++i) {
      const std::string key = fmt::format("k{}", i);
      for (const SetName& set : {board, Period(board, "d2026-10-24")}) {
        if (below(4) != 0) continue;
        const auto kind = static_cast<CounterChange::Kind>(exclusive ? below(3) : 0);
        edit.counters.push_back({set, key, static_cast<Count>(below(6)) - 2, kind});
      }
      if (below(12) != 0) continue;
      edit.marks.push_back({.name = MarkOf(MarkKind::kGift, board, key, below(2) ? "u" : "v")});
      if (below(3) != 0) edit.marks.back().mark = Mark{fmt::format("{}", random())};
    }
  }
  edit.counters.push_back({boards.front(), "always", 1});
  return edit;
}

TEST_P(StoreContract, ForgetsATransactionDroppedWithoutACommit) {
  const Edit edit = {.counters = {{likes_, "a", 1}}, .exclusive = true};
  Apply(edit);
  store().Begin(std::vector<Claim>{{.board = "likes"}});
  {
    const Attempt dropped(store(), edit);
  }
  {
    const Attempt dropped(store(), {.marks = {{BoardMark("never made"), Mark{"x"}}}});
  }
  Verify();
  Apply(edit);
  Verify();
}

TEST_P(StoreContract, ReadsSeveralTimesInOneTransaction) {
  const SetName year = Period(likes_, "y2026");
  Apply({.counters = {{likes_, "a", 3}, {year, "b", 4}}});
  const std::vector<SetName> sets = {likes_, year};
  const std::vector<Claim> claims = {{.board = "likes", .exclusive = true}};
  std::unique_ptr<Transaction> transaction = store().Begin(claims);

  MarkRead board = {.name = BoardMark("likes")};
  PeriodsRead periods = {.board = likes_.board, .generation = likes_.generation};
  Must(transaction->Read({.marks = {&board, 1}, .periods = {&periods, 1}}));
  EXPECT_EQ(board.mark, Mark{"settings"});
  EXPECT_EQ(periods.periods, std::vector<std::string>{"y2026"});

  Batch batch = {.sets = sets};
  for (const std::uint32_t set : {0U, 1U}) {
    CounterRead counter = {.set = set, .key = set == 0 ? "a" : "b"};
    SummaryRead summary = {.set = set};
    Must(transaction->Read({std::span(sets).first(set + 1), {&counter, 1}, {&summary, 1}}));
    EXPECT_EQ(summary.summary, (Summary{.total = counter.count, .size = 1}));
    batch.counters.push_back({set, CounterChange::Kind::kAdd, counter.exists, counter.key,
                              counter.count, counter.count + 1, counter.hint});
    batch.summaries.push_back({set, summary.summary, {.total = counter.count + 1, .size = 1}});
  }
  ASSERT_EQ(transaction->Commit(batch).outcome, Outcome::kApplied);
  transaction.reset();
  model().Apply({.counters = {{likes_, "a", 1}, {year, "b", 1}}});
  Verify();
}

TEST_P(StoreContract, ShowsReadersNoOlderCountAfterANewerOne) {
  std::atomic<Count> committed = 0;
  const auto read = [&](const std::stop_token& stop) {
    for (Count seen = 0; !stop.stop_requested() && !HasFailure();) {
      const Count least = std::max(seen, committed.load());
      seen = ReadCounts(store(), likes_, {"a"})["a"];
      EXPECT_GE(seen, least);
      EXPECT_LE(seen, committed + 1);
      EXPECT_LE(WalkRanking(store(), likes_, {.limit = 10}).size(), 2);
      std::this_thread::sleep_for(std::chrono::microseconds(200));
    }
  };
  const std::jthread one(read);
  const std::jthread other(read);
  for (int i = 0; i < GetParam().random_batches / 2; ++i, ++committed) {
    Apply({.counters = {{likes_, "a", 1}, {likes_, "b", 2}}});
  }
}

TEST_P(StoreContract, ShowsAnAliasTogetherWithTheCountsThatItMoved) {
  const MarkName alias = MarkOf(MarkKind::kKey, likes_, "a");
  const std::jthread reader([&](const std::stop_token& stop) {
    while (!stop.stop_requested() && !HasFailure()) {
      CounterRead counter = {.key = "a"};
      MarkRead mark = {.name = alias};
      Must(store().Read({.sets = {&likes_, 1}, .counters = {&counter, 1}, .marks = {&mark, 1}}));
      EXPECT_EQ(mark.mark.value_or(Mark{"0"}).value, fmt::format("{}", counter.count));
    }
  });
  for (int i = 1; i <= GetParam().random_batches / 2; ++i) {
    Apply({.counters = {{likes_, "a", 1}},
           .marks = {{alias, Mark{fmt::format("{}", i)}}},
           .exclusive = true});
  }
}

TEST_P(StoreContract, AgreesWithAModelOverRandomBatches) {
  std::mt19937 random(TestSeed());
  std::vector<SetName> boards = {likes_, views_};
  for (std::size_t round = 0; round < Rounds(3, 150) && !HasFailure(); ++round) {
    const std::unique_ptr<Store> other = store().traits().shared ? Open() : nullptr;
    for (int i = 0; i < GetParam().random_batches / 3; ++i) {
      const Edit edit = RandomEdit(random, boards);
      Must(Commit(other && random() % 2 == 0 ? *other : store(), edit));
      model().Apply(edit);
    }
    if (round % 2 == 1) Reopen();
    Verify();
  }
}

TEST_P(StoreContract, ShowsATransactionWhatAnotherServerCommitted) {
  if (!store().traits().shared) GTEST_SKIP();
  const std::unique_ptr<Store> other = Open();
  const MarkName gift = MarkOf(MarkKind::kGift, likes_, "a", "user");
  for (Count count = 0; count < 4; ++count) {
    const Edit edit = {.counters = {{likes_, "a", 1}},
                       .marks = {{gift, Mark{fmt::format("{}", count + 1)}}}};
    Store& server = count % 2 == 0 ? store() : *other;
    {
      const Attempt attempt(server, edit);
      EXPECT_EQ(attempt.counters()[0].count, count);
      EXPECT_EQ(attempt.marks()[0].mark.value_or(Mark{"0"}).value, fmt::format("{}", count));
    }
    Must(Commit(server, edit));
    model().Apply(edit);
  }
  Verify(*other);
}

TEST_P(StoreContract, LetsOnlyOneServerCreateAMark) {
  if (!store().traits().shared) GTEST_SKIP();
  const std::unique_ptr<Store> other = Open();
  const SetName third = {.board = "third", .generation = 3};
  for (const auto& [set, name] :
       {std::pair(likes_, MarkOf(MarkKind::kId, likes_, "", "id")),
        std::pair(likes_, TokenMark("token")), std::pair(third, BoardMark(third.board))}) {
    const Edit edit = {.counters = {{set, "a", 1}},
                       .marks = {{name, Mark{"x", name.kind == MarkKind::kId ? Tomorrow() : 0}}}};
    const auto [first, second] = Race(store(), edit, *other, edit);
    EXPECT_EQ((first.applied && !first.marked) + (second.applied && !second.marked), 1);
    if (first.applied) model().Apply(edit);
    if (second.applied) model().Apply(edit);
  }
  Verify();
}

TEST_P(StoreContract, LetsNoBatchOverlapAnExclusiveOne) {
  if (!store().traits().shared) GTEST_SKIP();
  const std::unique_ptr<Store> other = Open();
  Apply({.counters = {{likes_, "a", 1}}});
  for (const auto& [one, two] : {std::pair(true, false), {false, true}, {true, true}}) {
    const Edit early = {.counters = {{likes_, "a", 1}}, .exclusive = one};
    const Edit late = {.counters = {{likes_, "a", 1}}, .exclusive = two};
    const auto [first, second] = Race(store(), early, *other, late);
    EXPECT_TRUE(first.applied || second.applied);
    EXPECT_FALSE(first.applied && second.applied && first.count == second.count);
    if (first.applied) model().Apply(early);
    if (second.applied) model().Apply(late);
  }
  Verify();
}

TEST_P(StoreContract, SumsWhatTwoServersAddAtOnce) {
  if (!store().traits().shared) GTEST_SKIP();
  const std::unique_ptr<Store> other = Open();
  const SetName day = Period(likes_, "d2026-10-24");
  // Both create the same counters, and then both take one counter of a day towards zero.
  for (const Edit& edit : {Edit{.counters = {{likes_, "a", 1}, {day, "a", 1}, {views_, "b", 2}}},
                           Edit{.counters = {{day, "a", -1}}}}) {
    const auto [first, second] = Race(store(), edit, *other, edit);
    if (!first.applied) Must(Commit(store(), edit));
    if (!second.applied) Must(Commit(*other, edit));
    model().Apply(edit);
    model().Apply(edit);
    Verify();
  }
}

TEST_P(StoreContract, ReportsWhatAnotherServerChanged) {
  if (!store().traits().shared) GTEST_SKIP();
  const std::unique_ptr<Store> watcher = Open();
  Must(watcher->Changes());
  const auto reports = [&](const Edit& edit, const std::string& board, const std::string& key) {
    Apply(edit);
    return Eventually([&] {
      return std::ranges::any_of(Must(watcher->Changes()), [&](const Change& change) {
        return change.board == board &&
               (key.empty() || change.any_key || std::ranges::count(change.keys, key) > 0);
      });
    });
  };
  EXPECT_TRUE(reports({.counters = {{likes_, "a", 1}}}, "likes", "a"));
  EXPECT_TRUE(
      reports({.counters = {{likes_, "b", 9, CounterChange::Kind::kAssign}}}, "likes", "b"));
  EXPECT_TRUE(reports({.marks = {{BoardMark("views"), Mark{"new"}}}}, "views", ""));
  EXPECT_TRUE(reports({.marks = {{TokenMark("token"), Mark{"x"}}}}, "", ""));
  EXPECT_TRUE(reports(
      {.marks = {{.name = BoardMark("likes")}}, .retirements = {{likes_.board, likes_.generation}}},
      "likes", ""));
}

}  // namespace
}  // namespace tally::contract
