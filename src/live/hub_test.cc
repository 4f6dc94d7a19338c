// What needs a clock that moves. The rest is tested through HTTP, in tests/http.
#include "live/hub.h"

#include <gtest/gtest.h>

#include <boost/asio/executor_work_guard.hpp>

#include "engine/testing/test_server.h"

namespace tally::live {
namespace {

std::string Leaders(const Topic& topic, const Result& state) {
  std::string text = topic.name + ":";
  for (const RankedItem& item : state.As<Ranking>().items) text += " " + item.key;
  return text + ";";
}

class Watching {
 public:
  Watching(TestWorld& world, const StoreTraits& traits) : server(world, traits) {}
  ~Watching() { server.engine().Stop(); }

  void Subscribe(const char* token, const std::vector<Topic>& topics) {
    subscription_ = *hub_.Subscribe({.token = token}, topics);
  }

  // Empty if the subscription ends instead.
  std::string NextEvents() {
    hub_.Tick();
    std::string events;
    for (; events.empty() && !subscription_->ended(); subscription_->TakeEvents(events, 1000)) {
      if (loop_.run_one_for(std::chrono::seconds(30)) == 0) return "nothing came";
    }
    return events;
  }

  TestServer server;

 private:
  boost::asio::io_context loop_;
  boost::asio::executor_work_guard<boost::asio::io_context::executor_type> busy_{
      loop_.get_executor()};
  Dispatcher dispatcher_{loop_, server.engine()};
  Hub hub_{dispatcher_, Leaders};
  std::unique_ptr<Subscription> subscription_;
};

Topic TopOf(const char* window) {
  return {Topic::Kind::kTop, "b", window, *ParseWindow(window), 10};
}

TEST(Hub, ListsFallAtTheBoardsMidnightWithNoTraffic) {
  TestWorld world;
  Watching watching(world, {});
  watching.server.Do("b",
                     ConfigureBoard{R"({"windows":["day","2d"],"timezone":"Asia/Kathmandu"})"});
  watching.server.Do("b", Increment{"a"});
  // From 17:45 in Kathmandu to a second before midnight.
  world.Advance(absl::Hours(6) + absl::Minutes(15) - absl::Seconds(1));
  watching.Subscribe(kTestAdminToken, {TopOf("day"), TopOf("2d")});
  EXPECT_EQ(watching.NextEvents(), "day: a;2d: a;");
  world.Advance(absl::Seconds(1));
  EXPECT_EQ(watching.NextEvents(), "day:;");
  world.Advance(absl::Hours(24));
  EXPECT_EQ(watching.NextEvents(), "2d:;");
}

TEST(Hub, EndsAQuietStreamWhoseTokenAnotherServerRevoked) {
  const StoreTraits shared{.shared = true, .catalog_age = absl::Seconds(1)};
  TestWorld world;
  TestServer other(world, shared);
  other.Do("b", ConfigureBoard{R"({"windows": ["day"]})"});
  const Result& token = other.Do("", CreateToken{R"({"name": "t", "rights": {"b": ["read"]}})"});
  Watching watching(world, shared);
  watching.Subscribe(token.As<TokenInfo>().secret.c_str(), {TopOf("day")});
  EXPECT_EQ(watching.NextEvents(), "day:;");
  other.Do("", RevokeToken{"t"});
  world.Advance(absl::Minutes(1));
  EXPECT_EQ(watching.NextEvents(), "");
}

}  // namespace
}  // namespace tally::live
