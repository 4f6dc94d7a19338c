// What the protocol costs, and the races that it was designed around, one at a time.
#include <gtest/gtest.h>

#include <random>

#include "store/google/change_feed.h"
#include "store/google/chores.h"
#include "store/google/marks.h"
#include "store/google/roll_up.h"
#include "store/google_testing/memory_database.h"
#include "store/google_testing/plan.h"

namespace tally::google {
namespace {

class GoogleProtocol : public testing::TestWithParam<Mode> {
 protected:
  Outcome Try(std::vector<Step> steps, Writer& writer) {
    Plan plan(context_, writer, std::move(steps));
    EXPECT_TRUE(plan.Read().ok());
    return plan.Commit().outcome;
  }

  void Add(const std::string& key, Count amount) {
    ASSERT_EQ(Try({{likes_, key, amount}}, writer_), Outcome::kApplied);
  }

  absl::Status RollUpLikes(RollUpOptions options = {}) {
    return RollUp(context_, {&likes_.board, 1}, options).status();
  }

  void Rest() {
    for (int i = 0; i < 3; ++i) {
      database_.Advance(absl::Seconds(2));
      ASSERT_TRUE(RollUpLikes().ok());
    }
  }

  // Leaves "a" at 10, hot, and rolled up.
  void Heat() {
    for (int i = 0; i < 10; ++i) Add("a", 1);
    ASSERT_TRUE(RollUpLikes({.at_once = true}).ok());
  }

  Count Shown(const char* collection, const char* id) {
    return database_.Find(Path().Child(collection, id))->Integer("count").value_or(-1);
  }

  // The writes of a roll-up that has read, and stalls before its commit arrives.
  std::vector<Write> StalledRollUp(bool wary = false) {
    std::vector<Write> stalled;
    database_.on_commit = [&](std::span<const Write> writes) {
      stalled.assign(writes.begin(), writes.end());
      return CommitResult{Outcome::kUnknown};
    };
    EXPECT_FALSE(RollUpLikes({.at_once = true, .wary = wary}).ok());
    database_.on_commit = nullptr;
    return stalled;
  }

  void Put(const Path& path, const std::string& field, Value value) {
    const Write write = {.path = path, .fields = {{field, std::move(value)}}};
    database_.Apply({&write, 1});
  }

  std::mt19937_64 random_;
  MemoryDatabase database_;
  const Context context_ = {
      .database = database_,
      .layout = {GetParam()},
      .environment = {[this] { return database_.now(); }, [this] { return random_(); }},
      .mapping_reads = 100};
  const Bill& bill_ = database_.bill();
  Writer writer_ = {.id = 1};
  const SetName likes_ = {
      "likes", 7, "",
      std::make_shared<Placement>(Placement{"like/{key}", "count", "likeAll/all", true})};
};

TEST_P(GoogleProtocol, ALoneIncrementOwesNothingAfterwards) {
  Heat();
  Rest();
  const std::int64_t writes = bill_.writes;
  Add("b", 1);
  EXPECT_EQ(Shown("like", "b"), 1);
  EXPECT_EQ(Shown("likeAll", "all"), 11);
  Rest();
  EXPECT_EQ(bill_.writes - writes, 4);
}

TEST_P(GoogleProtocol, SpreadsAHotKeyOverAsManyShardsAsItsServersNeed) {
  std::vector<Writer> servers = {{1}, {2}, {3}, {4}, {5}, {6}};
  const auto run = [&](int seconds) {
    for (int batch = 0; batch < seconds * 4 * 6; ++batch) {
      database_.Advance(absl::Milliseconds(250) / 6);
      ASSERT_EQ(Try({{likes_, "a", 1}}, servers[batch % 6]), Outcome::kApplied);
      ASSERT_TRUE(RollUpLikes().ok());
    }
  };
  run(8);
  const absl::Time warm = database_.now();
  run(10);
  EXPECT_LE(database_.MostChangesSince(warm), 11);
  Rest();
  EXPECT_EQ(Shown("like", "a"), 18 * 4 * 6);
}

TEST_P(GoogleProtocol, AStalledRollUpCannotUndoAnUndo) {
  Heat();
  Add("a", 1);
  const std::vector<Write> stalled = StalledRollUp();
  Add("a", -1);
  ASSERT_TRUE(RollUpLikes({.at_once = true}).ok());
  EXPECT_FALSE(database_.Apply(stalled));
  EXPECT_EQ(Shown("like", "a"), 10);
  EXPECT_EQ(Shown("likeAll", "all"), 10);
}

TEST_P(GoogleProtocol, AWaryRollUpGetsPastAnAppThatKeepsEditingTheDocument) {
  Heat();
  Add("a", 1);
  const std::vector<Write> plain = StalledRollUp();
  const std::vector<Write> wary = StalledRollUp(true);
  Put(Path().Child("like", "a"), "title", Value::Text("edited"));
  EXPECT_FALSE(database_.Apply(plain));
  EXPECT_TRUE(database_.Apply(wary));
  EXPECT_EQ(Shown("like", "a"), 11);
}

TEST_P(GoogleProtocol, AnExclusiveBatchThatKeepsLosingPausesTheOthers) {
  Heat();
  Writer resetter = {.id = 2};
  for (int round = 0; round < 4; ++round) {
    Plan reset(context_, resetter, {{likes_, "a", 0, CounterChange::Kind::kAssign}});
    ASSERT_TRUE(reset.Read().ok());
    EXPECT_EQ(Try({{likes_, "a", 1}}, writer_), round < 3 ? Outcome::kApplied : Outcome::kConflict);
    EXPECT_EQ(reset.Commit().outcome, round < 3 ? Outcome::kConflict : Outcome::kApplied);
  }
  Add("a", 1);
  Rest();
  EXPECT_EQ(Shown("like", "a"), 1);
  EXPECT_EQ(Shown("likeAll", "all"), 1);
}

TEST_P(GoogleProtocol, CountsInADocumentThatTheAppCreatesLater) {
  Put(Path().Child("like", "early"), "count", Value::Integer(100));
  Heat();
  for (const char* key : {"added to", "deleted", "recounted"}) {
    Put(Path().Child("like", key), "count", Value::Integer(5));
  }
  Add("early", 1);
  Add("added to", 1);
  ASSERT_EQ(Try({{likes_, "deleted", 0, CounterChange::Kind::kRemove}}, writer_),
            Outcome::kApplied);
  Rest();
  EXPECT_EQ(Shown("likeAll", "all"), 101 + 10 + 6);
  ASSERT_TRUE(RecountSet(context_, likes_, [](int) { return true; }).ok());
  Add("recounted", 1);
  EXPECT_EQ(Shown("likeAll", "all"), 101 + 10 + 6 + 6);
}

TEST_P(GoogleProtocol, FinishesMappingALargeCollectionAfterwards) {
  Put(Path().Child("likeAll", "all"), "count", Value::Integer(75));
  for (int i = 0; i < 1200; ++i) {
    Put(Path().Child("like", std::to_string(i)), "count", Value::Integer(2));
  }
  Add("new", 1);
  EXPECT_EQ(Shown("likeAll", "all"), 75) << "a partial total was written";
  EXPECT_TRUE(DoChore(context_, "likes", [](int) { return true; }).value());
  EXPECT_FALSE(DoChore(context_, "likes", [](int) { return true; }).value());
  EXPECT_EQ(Shown("likeAll", "all"), 2401);
}

// Creating a board on an app's documents does this. A chore would then fail the first batch.
TEST_P(GoogleProtocol, OwesNoChoreForAGenerationThatWasNeverStored) {
  OptimisticTransaction retiring(context_, writer_, std::vector<Claim>{{"likes", true}});
  ASSERT_EQ(retiring.Commit({.retirements = {{"likes", 7}}}).outcome, Outcome::kApplied);
  EXPECT_FALSE(retiring.heads().front()->has_chores());
}

TEST_P(GoogleProtocol, ReclaimsARetiredGenerationAndLeavesTheAppItsSums) {
  Heat();
  const SetName day = {"likes", 7, "d2026-10-24"};
  Plan owing(context_, writer_, {{likes_, "a", 1}, {day, "a", 1}},
             {{MarkKind::kGift, "likes", 7, "a", "user"}});
  ASSERT_TRUE(owing.Read().ok());
  ASSERT_EQ(owing.Commit().outcome, Outcome::kApplied);

  OptimisticTransaction retiring(context_, writer_, std::vector<Claim>{{"likes", true}});
  ASSERT_EQ(retiring.Commit({.retirements = {{"likes", 7}}}).outcome, Outcome::kApplied);
  EXPECT_EQ(Shown("like", "a"), 11);
  for (int seconds = 0; seconds < 5; ++seconds) {
    EXPECT_GT(DoChore(context_, "likes", [](int) { return true; }).value(), kCatalogAge);
    database_.Advance(absl::Seconds(1));
  }
  Moment still_cached;
  EXPECT_EQ(database_.Run({.from = context_.layout.Counters(day)}, still_cached)->size(), 1);

  database_.Advance(kRetiredKept);
  int steps = 0;
  while (DoChore(context_, "likes", [](int) { return true; }).value()) ASSERT_LT(++steps, 10);
  for (const Collection& collection :
       {context_.layout.Shards(likes_), context_.layout.Counters(day),
        context_.layout.Periods("likes", 7), context_.layout.Marks(MarkKind::kGift, "likes", 7)}) {
    Moment moment;
    EXPECT_TRUE(database_.Run({.from = collection}, moment)->empty()) << collection.name;
  }
  EXPECT_EQ(Shown("like", "a"), 11);
  EXPECT_EQ(Shown("likeAll", "all"), 11);
}

TEST_P(GoogleProtocol, SweepsOnlyMarksThatHaveExpired) {
  const std::int64_t now = absl::ToUnixSeconds(database_.now());
  const View nothing(database_);
  Writes writes(nothing);
  for (int i = 0; i < 90; ++i) {
    const MarkName name = {MarkKind::kId, "likes", 7, "", std::to_string(i)};
    const std::int64_t expiry = std::to_array<std::int64_t>({0, now - 3600, now + 3600})[i % 3];
    WriteMark(context_.layout, {name, Mark{"seen", expiry}}, nothing, writes);
  }
  database_.Apply(writes.Take());
  for (int i = 0; i < 300; ++i) ASSERT_TRUE(SweepMarks(context_, {MarkKind::kId, "likes", 7}).ok());
  EXPECT_EQ(database_.size(), 60);
}

TEST_P(GoogleProtocol, TellsOtherServersOfACommitThatLandedLate) {
  Add("quiet", 1);
  database_.Advance(absl::Minutes(1));
  ChangeFeed feed(context_, database_.now());
  Plan late(context_, writer_, {{likes_, "a", 1}});
  ASSERT_TRUE(late.Read().ok());
  EXPECT_TRUE(feed.Poll()->empty());
  database_.Advance(absl::Seconds(20));
  EXPECT_TRUE(feed.Poll()->empty());
  ASSERT_EQ(late.Commit().outcome, Outcome::kApplied);

  Rest();
  const std::int64_t reads = bill_.reads;
  const std::vector<Change> changes = feed.Poll().value();
  ASSERT_EQ(changes.size(), 1);
  EXPECT_EQ(changes[0].keys, std::vector<std::string>{"a"});
  EXPECT_TRUE(feed.Poll()->empty());
  EXPECT_EQ(bill_.reads - reads, 2);
}

INSTANTIATE_TEST_SUITE_P(Modes, GoogleProtocol,
                         testing::Values(Mode::kFirestore, Mode::kDatastore));

TEST(GoogleTemplate, GivesEachKeyOneSegmentOfItsOwn) {
  const Template nested = *Template::Parse("contents/{key}/like/{key}", Mode::kFirestore, "");
  std::set<Path> paths;
  for (const std::string key :
       {"a", "a/b", "a%2Fb", "~a%2Fb", "~~a%252Fb", "~a", "~", "~%", "..", "~..", "__x__", "猫/"}) {
    const Path path = *nested.PathOf(key);
    EXPECT_TRUE(paths.insert(path).second) << key;
    EXPECT_EQ(std::ranges::count(path.ToString(), '/'), 3) << key;
    EXPECT_EQ(nested.KeyOf(path), key);
  }
  EXPECT_EQ(nested.PathOf("a%2Fb")->ToString(), "contents/a%2Fb/like/a%2Fb");
  EXPECT_EQ(nested.KeyOf(Path().Child("like", "a")), std::nullopt);
  EXPECT_EQ(nested.KeyOf(Path().Child("contents", "b").Child("like", "a")), std::nullopt);
  EXPECT_FALSE(nested.PathOf(std::string(1000, '/')).ok());
}

TEST(GoogleTemplate, TakesEachNumberInOneSpelling) {
  const Template videos =
      *Template::Parse("Channel/{7:int}/Video/{key:int}?namespace=n", Mode::kDatastore, "other");
  EXPECT_EQ(*videos.PathOf("42"), (Path{"n", {{"Channel", "7", true}, {"Video", "42", true}}}));
  for (const char* key : {"042", "+42", "0", "4.2", "x", "9223372036854775808"}) {
    EXPECT_FALSE(videos.PathOf(key).ok()) << key;
  }
}

TEST(GoogleTemplate, RefusesWhatNamesNoDocument) {
  for (const char* text : {"{key}", "like", "{key}/x", "like/post-{key}", "a//b/{key}", "like/all",
                           "like/{key:int}", "__a__/{key}", "tally/{key}", "a/{key}?namespace=n"}) {
    EXPECT_EQ(CodeOf(Template::Parse(text, Mode::kFirestore, "").status()), ErrorCode::kInvalid)
        << text;
  }
}

}  // namespace
}  // namespace tally::google
