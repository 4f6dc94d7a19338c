// Batching, shedding and stopping.
#include <absl/synchronization/notification.h>

#include <thread>

#include "engine/testing/test_server.h"

namespace tally {
namespace {

// A server whose first commit hangs until it is released, with one increment in that commit.
class HeldEngine : public testing::Test, public Inbox {
 protected:
  static constexpr int kRoom = 100;

  void SetUp() override {
    Submit();
    committing.WaitForNotification();
  }

  void Submit() {
    Request& request = requests.emplace_back();
    request.caller.token = kTestAdminToken;
    request.operations.push_back({"b", Increment{"a"}});
    server.engine().Submit(std::array{&request}, *this);
  }

  void Deliver(std::span<Request* const> answered) override {
    const std::lock_guard lock(mutex);
    answers += answered.size();
    changed.notify_all();
  }

  void AwaitAnswers(std::size_t wanted) {
    std::unique_lock lock(mutex);
    changed.wait(lock, [&] { return answers >= wanted; });
  }

  absl::Notification committing;
  absl::Notification released;
  std::atomic<int> commits = 0;
  std::mutex mutex;
  std::condition_variable changed;
  std::atomic<std::size_t> answers = 0;
  std::deque<Request> requests;
  TestWorld world;
  TestServer server{world,
                    {},
                    {.commit =
                         [this](const auto& send) {
                           if (++commits == 1) committing.Notify();
                           released.WaitForNotification();
                           return send();
                         }},
                    {.max_queued_operations = kRoom}};
};

TEST_F(HeldEngine, NothingIsAnsweredOrShownBeforeItsCommit) {
  EXPECT_EQ(server.Code("b", ReadTotal{}), "not_found");
  EXPECT_EQ(answers, 0U);
  released.Notify();
  AwaitAnswers(1);
  EXPECT_EQ(server.TotalOf("b"), 1);
}

TEST_F(HeldEngine, WhatArrivesDuringACommitFormsOneBatchAndTheExcessIsShed) {
  for (int i = 0; i < kRoom + 1; ++i) Submit();
  EXPECT_EQ(answers, 1U);
  EXPECT_EQ(CodeOf(requests.back().results[0].status), ErrorCode::kUnavailable);
  released.Notify();
  AwaitAnswers(requests.size());
  EXPECT_EQ(commits, 2);
  for (int i = 0; i <= kRoom; ++i) EXPECT_EQ(requests[i].results[0].count, i + 1);
}

TEST_F(HeldEngine, StoppingFinishesTheBatchInFlightAndRefusesTheRest) {
  Submit();
  std::thread stopper([this] { server.engine().Stop(); });
  AwaitAnswers(1);
  released.Notify();
  stopper.join();
  EXPECT_EQ(requests[0].results[0].count, 1);
  EXPECT_EQ(CodeOf(requests[1].results[0].status), ErrorCode::kUnavailable);
  EXPECT_EQ(server.Code("b", ReadTotal{}), "unavailable");
  EXPECT_FALSE(server.engine().Health().ok());
}

TEST(FailingStore, ARejectedBatchIsUnavailableAndAnUnansweredOneUnknown) {
  TestWorld world;
  Outcome outcome = Outcome::kRejected;
  TestServer server(world, {}, {.commit = [&](const auto& /*send*/) {
                      world.Advance(absl::Seconds(3));
                      return outcome;
                    }});
  EXPECT_EQ(server.Code("b", Increment{"a"}), "unavailable");
  outcome = Outcome::kConflict;
  EXPECT_EQ(server.Code("b", Increment{"a"}), "unavailable");
  outcome = Outcome::kUnknown;
  EXPECT_EQ(server.Code("b", Increment{"a"}), "outcome_unknown");
  EXPECT_EQ(server.Code("b", ReadTotal{}), "not_found");
}

}  // namespace
}  // namespace tally
