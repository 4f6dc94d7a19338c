// An engine on a simulated store, with a clock that tests move.
#pragma once

#include <gtest/gtest.h>

#include <atomic>
#include <deque>
#include <memory>
#include <random>

#include "engine/engine.h"
#include "store/simulated/simulated_store.h"

namespace tally {

inline constexpr const char* kTestAdminToken = "admin";

// A database, and the time on all its servers: at first noon on Monday 2026-10-19, UTC.
class TestWorld {
 public:
  explicit TestWorld(std::uint64_t seed = 1) : random_(seed) {}

  SimulatedDatabase database;

  [[nodiscard]] absl::Time now() const { return absl::FromUnixMicros(micros_); }
  void Advance(absl::Duration time) { micros_ += absl::ToInt64Microseconds(time); }
  Environment environment();

 private:
  std::atomic<std::int64_t> micros_ = std::int64_t{1'792'411'200} * 1'000'000;
  std::mutex mutex_;
  std::mt19937_64 random_;
};

class TestServer {
 public:
  explicit TestServer(TestWorld& world, StoreTraits traits = {}, SimulatedNetwork network = {},
                      EngineOptions options = {});

  Engine& engine() { return engine_; }

  // The request and its results last as long as the server.
  const Request& Run(std::vector<Operation> operations, Caller caller = {kTestAdminToken},
                     bool atomic = false);
  const Result& Try(std::string_view board, const Action& action,
                    Caller caller = {kTestAdminToken});
  // Must succeed.
  const Result& Do(std::string_view board, const Action& action, Caller caller = {kTestAdminToken});
  // The name of its error code, or "ok".
  std::string_view Code(std::string_view board, const Action& action,
                        Caller caller = {kTestAdminToken});

  Count CountOf(std::string_view board, std::string_view key, WindowAt window = {});
  Count TotalOf(std::string_view board, WindowAt window = {});

 private:
  std::unique_ptr<Store> store_;
  Engine engine_;
  std::deque<Request> requests_;
};

void PrintTo(const RankedItem& item, std::ostream* out);

}  // namespace tally
