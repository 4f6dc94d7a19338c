// The counting rules, as conversations with an engine.
#include <gmock/gmock.h>

#include <limits>

#include "engine/testing/test_server.h"

namespace tally {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr Count kMost = std::numeric_limits<Count>::max();
constexpr Window kDay{Window::Unit::kDay};
constexpr Window kWeek{Window::Unit::kWeek};

class Rules : public testing::Test {
 protected:
  void Configure(std::string_view patch) { server.Do("b", ConfigureBoard{patch}); }
  const Result& Like(std::string_view key, std::string_view user, Count by = 1) {
    return server.Do("b", Increment{.key = key, .by = by, .user = user});
  }
  std::size_t StoredMarks(MarkKind kind) {
    const std::lock_guard lock(world.database.mutex);
    return std::ranges::count(world.database.marks, kind,
                              [](const auto& mark) { return mark.first.kind; });
  }

  TestWorld world;
  TestServer server{world};
};

TEST_F(Rules, AnIdCountsOnceFor48Hours) {
  const Increment increment{.key = "a", .id = "r1"};
  EXPECT_EQ(server.Do("b", increment).applied, 1);
  world.Advance(absl::Hours(48));
  const Result& again = server.Do("b", increment);
  EXPECT_EQ(std::tie(again.count, again.applied, again.reason),
            std::tuple(1, 0, Reason::kDuplicate));
  EXPECT_EQ(server.Code("b", Increment{.key = "a", .by = 5, .id = "r1"}), "id_conflict");
  EXPECT_EQ(server.Code("b", Increment{.key = "c", .id = "r1"}), "id_conflict");
  EXPECT_EQ(server.Code("b", Increment{.key = "a", .id = "r1", .user = "u"}), "id_conflict");
  EXPECT_EQ(server.Do("other", increment).applied, 1);
  world.Advance(absl::Seconds(2));
  EXPECT_EQ(server.Do("b", increment).count, 2);
}

TEST_F(Rules, OverflowOfACountOrATotalChangesNothing) {
  server.Do("b", Increment{.key = "a", .by = kMost});
  EXPECT_EQ(server.Code("b", Increment{.key = "a", .id = "r1"}), "overflow");
  EXPECT_EQ(server.Code("b", Increment{.key = "c"}), "overflow");
  EXPECT_EQ(server.Code("b", SetCount{.key = "c", .count = 1}), "overflow");
  EXPECT_EQ(server.Do("b", ReadTotal{}).position, 1);
  EXPECT_EQ(server.Do("b", SetCount{.key = "a", .count = -kMost - 1}).count, -kMost - 1);
  EXPECT_EQ(server.Do("b", Increment{.key = "a", .id = "r1"}).applied, 1);
}

TEST_F(Rules, AnAtomicRequestAppliesAllOrNothing) {
  const Request& request = server.Run(
      {{"new", Increment{.key = "a", .id = "r1"}}, {"b", Increment{.key = ""}}}, {kTestAdminToken},
      /*atomic=*/true);
  EXPECT_EQ(request.failed_operation, 1U);
  EXPECT_FALSE(request.results[0].status.ok());
  EXPECT_EQ(server.Code("new", ReadBoard{}), "not_found");
}

TEST_F(Rules, ChainedOperationsFailTogetherAndOthersAlone) {
  const Request& request = server.Run({{"b", Increment{.key = "a"}},
                                       {"b", Increment{.key = "c"}},
                                       {"b", Increment{.key = "a", .by = kMost}, true},
                                       {"b", ReadTotal{}}});
  EXPECT_FALSE(request.results[1].status.ok());
  EXPECT_EQ(request.results[3].count, 1);
}

TEST_F(Rules, EmptyingABoardInsideABatchKeepsOnlyWhatFollows) {
  Configure(R"({"windows": ["day"]})");
  server.Run({{"b", Increment{.key = "a"}},
              {"b", DeleteBoard{.keep_settings = true}},
              {"b", Increment{.key = "c", .by = 2}}});
  EXPECT_EQ(server.CountOf("b", "a"), 0);
  EXPECT_EQ(server.TotalOf("b", {kDay}), 2);
}

TEST_F(Rules, ClapsAreCutDownToTheLimit) {
  Configure(R"({"user_limit": 50})");
  Like("a", "u1", 45);
  const Result& cut = Like("a", "u1", 10);
  EXPECT_EQ(std::tie(cut.count, cut.applied, cut.mine, cut.reason),
            std::tuple(50, 5, 50, Reason::kUserLimit));
  EXPECT_EQ(server.Code("b", Increment{.key = "a"}), "invalid");
  EXPECT_EQ(server.Code("b", Increment{.key = "a", .by = -1, .user = "u1"}), "invalid");
  EXPECT_EQ(server.Do("b", Undo{"a", "u1"}).applied, -50);
  EXPECT_EQ(StoredMarks(MarkKind::kGift), 0U);
}

TEST_F(Rules, ALimitStartsAfreshAfterItsPeriod) {
  Configure(R"({"user_limit": 1, "user_limit_seconds": 1800})");
  world.Advance(absl::Milliseconds(900));
  Like("a", "u1");
  world.Advance(absl::Seconds(1800) - absl::Milliseconds(1));
  EXPECT_EQ(Like("a", "u1").applied, 0);
  world.Advance(absl::Milliseconds(1));
  EXPECT_EQ(Like("a", "u1").count, 2);
}

TEST_F(Rules, AnUndoTakesFromTheWindowsThatTheLikeWentInto) {
  Configure(R"({"user_limit": 1, "windows": ["day"]})");
  Like("a", "u1");
  Configure(R"({"windows": ["day", "week"]})");
  world.Advance(absl::Hours(24));
  Like("a", "u2");
  server.Do("b", Undo{"a", "u1"});
  EXPECT_EQ(server.CountOf("b", "a", {kDay, absl::CivilDay(2026, 10, 19)}), 0);
  EXPECT_EQ(server.CountOf("b", "a", {kDay}), 1);
  EXPECT_EQ(server.CountOf("b", "a", {kWeek}), 1);
}

TEST_F(Rules, AnUndoAfterASetOrDeleteNeverGoesBelowZero) {
  Configure(R"({"user_limit": 1})");
  Like("a", "u1");
  Like("c", "u1");
  server.Do("b", SetCount{.key = "a", .count = 0});
  server.Do("b", DeleteKey{"c"});
  Like("c", "u2");
  EXPECT_EQ(server.Do("b", Undo{"a", "u1"}).count, 0);
  EXPECT_EQ(server.Do("b", Undo{"c", "u1"}).count, 1);
  EXPECT_EQ(Like("c", "u1").count, 2);
}

TEST_F(Rules, DaysFollowTheBoardsTimeZone) {
  Configure(R"({"windows": ["day"], "timezone": "Europe/Madrid"})");
  for (const char* time : {"2026-10-24T21:59:59Z", "2026-10-24T22:00:00Z", "2026-10-25T22:30:00Z",
                           "2026-10-25T23:00:00Z"}) {
    server.Do("b", Increment{.key = "a", .time = *ParseTime(time)});
  }
  const ReadHistory read{.from = absl::CivilDay(2026, 10, 24), .to = absl::CivilDay(2026, 10, 26)};
  const auto counted = [](Count count) { return testing::Field(&DayCount::count, count); };
  EXPECT_THAT(server.Do("b", read).As<History>(), ElementsAre(counted(1), counted(2), counted(1)));
  EXPECT_EQ(server.Code("b", ReadTotal{{kWeek}}), "invalid");
}

TEST_F(Rules, AMergeCountsEachUserOnce) {
  Configure(R"({"user_limit": 1, "windows": ["day"]})");
  for (const auto& [key, user] :
       {std::pair("old", "u1"), {"old", "u2"}, {"new", "u2"}, {"new", "u3"}}) {
    Like(key, user);
  }
  server.Do("b", SetCount{.key = "old", .title = "A post"});
  EXPECT_EQ(server.Do("b", Merge{"old", "new"}).count, 3);
  EXPECT_EQ(server.Do("b", Merge{"old", "new"}).count, 3);
  EXPECT_EQ(server.Do("b", Merge{"new", "old"}).count, 3);
  EXPECT_EQ(server.Code("b", Merge{"old", "third"}), "invalid");
  EXPECT_EQ(Like("old", "u1").applied, 0);
  EXPECT_EQ(Like("old", "u4").key, "new");
  EXPECT_THAT(server.Do("b", Top{{kDay}}).As<Ranking>().items,
              ElementsAre(RankedItem{1, "new", 4, "A post"}));
}

TEST_F(Rules, AnotherServerFinishesAMergeThatWasCutOff) {
  Configure(R"({"user_limit": 1})");
  for (const char* key : {"old", "new"}) Like(key, "u1");
  Like("old", "u2");
  {
    int commits = 0;
    TestServer dying(world, {}, {.commit = [&](const auto& send) {
                       return ++commits == 1 ? send() : Outcome::kRejected;
                     }});
    EXPECT_EQ(dying.Code("b", Merge{"old", "new"}), "outcome_unknown");
  }
  TestServer next(world);
  EXPECT_EQ(next.Do("b", Undo{"new", "u2"}).applied, -1);
  EXPECT_EQ(next.Do("b", Merge{"old", "new"}).count, 1);
}

TEST_F(Rules, ErasingAUserWithdrawsOrKeepsTheirLikes) {
  Configure(R"({"user_limit": 1})");
  std::vector<std::string> keys(1200);
  std::vector<Operation> likes;
  for (std::string& key : keys) {
    key = std::to_string(likes.size());
    for (const char* user : {"u1", "u2"})
      likes.push_back({"b", Increment{.key = key, .user = user}});
  }
  server.Run(likes);
  server.Do("b", EraseUser{"u1", /*keep_counts=*/false});
  server.Do("b", EraseUser{"u2", /*keep_counts=*/true});
  EXPECT_EQ(server.TotalOf("b"), 1200);
  EXPECT_EQ(StoredMarks(MarkKind::kGift), 0U);
}

TEST_F(Rules, SettingsThatShapeKeysLockOnceThereAreCounts) {
  Configure(R"({"keys": "url"})");
  server.Do("b", Increment{.key = "https://example.com/a/"});
  const absl::Status& status = server.Try("b", ConfigureBoard{R"({"keys": null})"}).status;
  EXPECT_EQ(CodeOf(status), ErrorCode::kSettingLocked);
  EXPECT_THAT(std::string(MessageOf(status)), HasSubstr("tally export b"));
  Configure(R"({"keys": "url", "public_rate": 5})");
  EXPECT_EQ(server.Code("b", ConfigureBoard{R"({"document": "like/{key}"})"}), "invalid");
}

}  // namespace
}  // namespace tally
