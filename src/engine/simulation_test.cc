// Several servers on one store, with lost requests, lost replies, late commits and conflicts. There
// is one thread: a server's turn happens inside another's wait for the network, so a seed replays.
#include <spdlog/spdlog.h>

#include <limits>

#include "engine/committer.h"
#include "engine/gate.h"
#include "engine/testing/test_server.h"
#include "testing/runs.h"

namespace tally {
namespace {

constexpr int kServers = 3;
constexpr int kKeys = 3;

// The writing half of an engine, without its threads.
struct SimulatedServer {
  SimulatedServer(TestWorld& world, SimulatedNetwork network)
      : options{.admin_token = kTestAdminToken, .environment = world.environment()},
        store(OpenSimulatedStore(world.database,
                                 {.shared = true,
                                  .catalog_age = absl::Seconds(1),
                                  .commit_patience = absl::Milliseconds(100)},
                                 std::move(network))),
        committer(*store, catalog, limiter, statistics, options.environment,
                  {.on_commit = [](const Batch& /*batch*/) {},
                   .pause =
                       [&world](absl::Duration time) {
                         world.Advance(time);
                         return true;
                       }}) {}

  void Write(std::span<Request* const> requests) {
    busy = true;
    Known known = gate.Admit(requests);
    committer.Commit(requests, known.boards);
    busy = false;
  }

  EngineOptions options;
  std::unique_ptr<Store> store;
  Catalog catalog{*store, options.environment};
  RateLimiter limiter;
  Statistics statistics;
  Gate gate{catalog, limiter, options, /*shared=*/true};
  Committer committer;
  bool busy = false;
};

class Simulation {
 public:
  explicit Simulation(std::uint64_t seed) : random_(seed), world_(seed) {
    for (int i = 0; i < kServers; ++i) {
      servers_.emplace_back(
          world_, SimulatedNetwork{.before_read = [this] { return BeforeRead(); },
                                   .commit = [this](const auto& send) { return Carry(send); }});
    }
    Must({"likes", ConfigureBoard{R"({"user_limit": 1, "windows": ["day"]})"}});
    Must({"reset", ConfigureBoard{R"({"user_limit": 1})"}});
    Must({"full", Increment{.key = "k0", .by = std::numeric_limits<Count>::max() - 10}});
  }

  // Gives a fingerprint of what happened.
  std::string Run(int turns) {
    faulty_ = true;
    for (int turn = 0; turn < turns; ++turn) Turn();
    faulty_ = false;
    for (const SimulatedNetwork::Delivery& late : late_) late();
    for (const Operation& operation : unanswered_) Must(operation);
    Verify();
    return fmt::format("{} {} {}", ids_, unanswered_.size(), random_());
  }

 private:
  bool Chance(int percent) { return faulty_ && static_cast<int>(random_() % 100) < percent; }

  void Meanwhile() {
    if (!late_.empty() && Chance(20)) late_[random_() % late_.size()]();
    if (Chance(40)) Turn();
  }

  absl::Status BeforeRead() {
    Meanwhile();
    return Chance(3) ? Error(ErrorCode::kUnavailable, "lost") : absl::OkStatus();
  }

  Outcome Carry(const SimulatedNetwork::Delivery& send) {
    Meanwhile();
    if (Chance(15)) return Outcome::kUnknown;  // The request is lost,
    if (Chance(15)) {                          // or delayed,
      late_.push_back(send);
      return Outcome::kUnknown;
    }
    const Outcome outcome = send();
    return Chance(20) ? Outcome::kUnknown : outcome;  // or the reply is lost.
  }

  std::string_view Keep(std::string text) { return texts_.emplace_back(std::move(text)); }

  Operation AnyOperation() {
    const std::string_view key = Keep(fmt::format("k{}", random_() % kKeys));
    const std::string_view user = Keep(fmt::format("u{}", random_() % 4));
    const std::string_view liked = Chance(50) ? "likes" : "reset";
    switch (random_() % 12) {
      case 0:
      case 1:
        return {liked, Increment{.key = key, .user = user}};
      case 2:
      case 3:
        return {liked, Undo{key, user}};
      case 4:
        return {"reset", SetCount{.key = key, .count = 1}};
      case 5:
        return {"full", Increment{.key = key}};
      case 6:
        return {"plain", Increment{.key = key}};
      case 7:
        return {"views", ConfigureBoard{Keep(fmt::format(R"({{"public_rate": {}}})", ids_ + 1))}};
      default:
        // Now and then a client resends through another server while the first is still at it.
        if (!sent_.empty() && Chance(30)) return sent_.back();
        sent_.push_back(
            {"views", Increment{.key = key, .by = 7, .id = Keep(std::to_string(++ids_))}});
        return sent_.back();
    }
  }

  void Turn() {
    SimulatedServer& server = servers_[random_() % kServers];
    if (server.busy) return;
    std::deque<Request> requests(1 + random_() % 3);
    std::vector<Request*> group;
    for (Request& request : requests) {
      request.caller.internal = true;
      request.operations.push_back(AnyOperation());
      group.push_back(&request);
    }
    server.Write(group);
    for (const Request& request : requests) Note(request.operations[0], request.results[0].status);
    for (const auto& [set, counts] : world_.database.sets) {
      for (const auto& [key, count] : counts) ASSERT_GE(count, 0) << std::get<0>(set);
    }
  }

  void Note(const Operation& operation, const absl::Status& status) {
    if (operation.board == "views" && !status.ok()) unanswered_.push_back(operation);
    if (operation.board != "plain") return;
    plain_least_ += status.ok() ? 1 : 0;
    plain_most_ += status.ok() || CodeOf(status) == ErrorCode::kOutcomeUnknown ? 1 : 0;
  }

  void Must(const Operation& operation) {
    Request request;
    request.caller.internal = true;
    request.operations.push_back(operation);
    servers_[0].Write(std::array{&request});
    ASSERT_TRUE(request.results[0].status.ok()) << request.results[0].status;
  }

  void Verify() {
    std::map<std::string, Count> totals;
    for (const auto& [set, counts] : world_.database.sets) {
      Count& total = totals[std::get<0>(set) + (std::get<2>(set).empty() ? "" : " by day")];
      for (const auto& [key, count] : counts) {
        ASSERT_TRUE(CheckedAdd(total, count)) << "a total has overflowed";
        total += count;
      }
    }
    const auto likes = std::ranges::count_if(world_.database.marks, [](const auto& mark) {
      return mark.first.kind == MarkKind::kGift && mark.first.board == "likes";
    });
    EXPECT_EQ(totals["views"], 7 * ids_);
    EXPECT_EQ(totals["likes"], likes);
    EXPECT_EQ(totals["likes by day"], likes);
    EXPECT_GE(totals["plain"], plain_least_);
    EXPECT_LE(totals["plain"], plain_most_);
  }

  std::mt19937_64 random_;
  TestWorld world_;
  std::deque<SimulatedServer> servers_;
  bool faulty_ = false;
  std::vector<SimulatedNetwork::Delivery> late_;
  std::deque<std::string> texts_;
  std::vector<Operation> sent_;
  std::vector<Operation> unanswered_;
  Count ids_ = 0;
  Count plain_least_ = 0;
  Count plain_most_ = 0;
};

TEST(SeveralServers, LoseNothingAndDoubleNothing) {
  spdlog::set_level(spdlog::level::err);
  const std::uint64_t first = TestSeed();
  for (std::size_t run = 0; run < Rounds(30, 3000) && !HasFailure(); ++run) {
    SCOPED_TRACE(fmt::format("TALLY_SEED={}", first + run));
    Simulation(first + run).Run(40);
  }
}

TEST(SeveralServers, ReplayFromASeed) {
  const std::uint64_t seed = TestSeed();
  EXPECT_EQ(Simulation(seed).Run(40), Simulation(seed).Run(40));
}

}  // namespace
}  // namespace tally
