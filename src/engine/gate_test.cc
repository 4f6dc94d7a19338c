#include "engine/testing/test_server.h"

namespace tally {
namespace {

constexpr Caller kVisitor{.address = "1"};
constexpr Caller kNeighbour{.address = "2"};
constexpr const char* kSecret = "0123456789abcdefghijkl";

class Access : public testing::Test {
 protected:
  void Configure(std::string_view patch) { server.Do("b", ConfigureBoard{patch}); }
  Caller NewToken(std::string_view json) {
    return {.token = server.Do("", CreateToken{json}).As<TokenInfo>().secret};
  }

  TestWorld world;
  TestServer server{world, {.shared = true, .catalog_age = absl::Seconds(1)}};
};

TEST_F(Access, PrivateAndUnknownBoardsLookAlike) {
  Configure("{}");
  EXPECT_EQ(server.Code("b", ReadTotal{}, kVisitor), "unauthorized");
  EXPECT_EQ(server.Try("b", ReadTotal{}, kVisitor).status,
            server.Try("nothing", ReadTotal{}, kVisitor).status);
  EXPECT_EQ(server.Code("nothing", Increment{"a"}, kVisitor), "unauthorized");
  EXPECT_EQ(server.Code("nothing", Top{}), "not_found");
}

TEST_F(Access, ThePublicGetsOnlyWhatIsListed) {
  Configure(R"({"public": ["read", "increment"], "origins": ["HTTPS://Example.com:443/"]})");
  const Caller page{.address = "1", .origin = "https://example.com"};
  EXPECT_EQ(server.Code("b", Increment{"a"}, page), "ok");
  EXPECT_EQ(server.Code("b", Increment{"a"}, kVisitor), "forbidden");
  EXPECT_EQ(server.Code("b", Increment{"a", 2}, page), "forbidden");
  EXPECT_EQ(server.Code("b", Increment{.key = "a", .time = 1}, page), "forbidden");
  for (const Action& action :
       std::vector<Action>{Top{}, SetCount{"a", 9}, ReadBoard{}, ListBoards{}, ListCounters{},
                           Retire{1}, Authorize{}}) {
    EXPECT_EQ(server.Code("b", action, page), "unauthorized");
  }
  EXPECT_EQ(server.Do("b", ReadCount{"a"}, kVisitor).count, 1);
  EXPECT_EQ(server.Do("b", ListIgnored{}).As<IgnoredList>().size(), 3U);
}

TEST_F(Access, ThePublicCannotTouchOthersLikesOrIds) {
  Configure(R"({"public": ["read", "increment"], "user_limit": 1})");
  server.Do("b", Increment{.key = "a", .id = "r1", .user = kSecret});
  EXPECT_EQ(server.Do("b", Undo{"a", kSecret}, kVisitor).applied, 0);
  EXPECT_EQ(server.Do("b", Increment{.key = "a", .id = "r1", .user = kSecret}, kVisitor).count, 2);
  EXPECT_EQ(server.Do("b", Undo{"a", std::string("public:") + kSecret}).applied, -1);
  EXPECT_EQ(server.Code("b", Increment{.key = "a", .user = "short"}, kVisitor), "invalid");
}

TEST_F(Access, AFirebaseUserCountsOnItsOwnProjectsBoards) {
  Configure(R"({"firebase_project": "app", "user_limit": 1})");
  const Caller user{.firebase_project = "app", .firebase_uid = "uid"};
  EXPECT_EQ(server.Do("b", Increment{"a"}, user).mine, 1);
  EXPECT_EQ(server.Do("b", ReadCount{"a", "firebase:uid"}).mine, 1);
  EXPECT_EQ(server.Code("b", Increment{.key = "a", .user = kSecret}, user), "forbidden");
  EXPECT_EQ(server.Try("b", Undo{"a"}, {.firebase_project = "other", .firebase_uid = "uid"}).status,
            server.Try("nothing", Undo{"a"}, user).status);
}

TEST_F(Access, RatesAreForEachAddressAndMinute) {
  Configure(R"({"public": ["read", "increment"], "public_rate": 2})");
  server.Do("b", Increment{"a"}, kVisitor);
  world.Advance(absl::Seconds(20));
  const Operation hit{"b", Increment{"a"}};
  EXPECT_EQ(RetryAfterSeconds(server.Run({hit, hit}, kVisitor, true).results[0].status), 40);
  server.Do("b", Increment{"a"}, kVisitor);
  EXPECT_EQ(server.Code("b", Increment{"a"}, kVisitor), "rate_limited");
  server.Do("b", ReadCount{"a"}, kVisitor);
  server.Do("b", Increment{"a"}, kNeighbour);
  world.Advance(absl::Seconds(40));
  EXPECT_EQ(server.Do("b", Increment{"a"}, kVisitor).count, 4);
}

TEST_F(Access, NewKeysAreHeldToThePatternTheRateAndTheQuota) {
  Configure(R"({"public": ["increment"], "public_key_pattern": "\\d+", "public_max_keys": 151})");
  EXPECT_EQ(server.Code("b", Increment{"12a"}, kVisitor), "forbidden");
  for (int key = 0; key < 150; ++key) server.Do("b", Increment{std::to_string(key)}, kVisitor);
  EXPECT_EQ(server.Code("b", Increment{"150"}, kVisitor), "rate_limited");
  EXPECT_EQ(server.Code("b", Increment{"150"}, kNeighbour), "ok");
  EXPECT_EQ(server.Code("b", Increment{"151"}, kNeighbour), "too_many_keys");
  EXPECT_EQ(server.Do("b", Increment{"7"}, kVisitor).count, 2);
}

TEST_F(Access, ANamedTokenHasOnlyItsRightsUntilRevoked) {
  const Caller app = NewToken(R"({"name": "app", "rights": {"b": ["increment"], "*": ["read"]}})");
  TestServer other(world, {.shared = true, .catalog_age = absl::Seconds(1)});
  other.Do("b", Increment{"a", 5}, app);
  other.Do("b", Top{}, app);
  EXPECT_EQ(other.Code("c", Increment{"a"}, app), "forbidden");
  EXPECT_EQ(other.Code("b", DeleteKey{"a"}, app), "forbidden");
  EXPECT_EQ(other.Code("", ListTokens{}, app), "forbidden");
  std::string forged(app.token);
  forged.back() ^= 1;
  EXPECT_EQ(other.Code("b", Top{}, {.token = forged}), "unauthorized");
  EXPECT_EQ(world.database.marks.rbegin()->second.value.find(app.token), std::string::npos);

  server.Do("", RevokeToken{"app"});
  EXPECT_EQ(server.Code("b", Top{}, app), "unauthorized");
  world.Advance(absl::Milliseconds(1001));
  EXPECT_EQ(other.Code("b", Top{}, app), "unauthorized");
}

TEST_F(Access, OnlyTheAdminTokenMapsDocuments) {
  TestServer google(world, {.shared = true, .has_documents = true});
  const Caller admin = NewToken(R"({"name": "ops", "rights": {"*": ["admin"]}})");
  const ConfigureBoard map{R"({"document": "like/{key}"})"};
  EXPECT_EQ(google.Code("b", map, admin), "forbidden");
  EXPECT_EQ(google.Code("b", map), "ok");
  EXPECT_EQ(google.Code("b", DeleteBoard{.keep_settings = true}), "invalid");
}

}  // namespace
}  // namespace tally
