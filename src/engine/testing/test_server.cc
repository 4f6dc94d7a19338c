#include "engine/testing/test_server.h"

namespace tally {

Environment TestWorld::environment() {
  return {.now = [this] { return now(); },
          .random =
              [this] {
                const std::lock_guard lock(mutex_);
                return random_();
              }};
}

TestServer::TestServer(TestWorld& world, StoreTraits traits, SimulatedNetwork network,
                       EngineOptions options)
    : store_(OpenSimulatedStore(world.database, traits, std::move(network))),
      engine_(*store_, {.admin_token = kTestAdminToken,
                        .open_boards = std::move(options.open_boards),
                        .max_queued_operations = options.max_queued_operations,
                        .environment = world.environment()}) {}

const Request& TestServer::Run(std::vector<Operation> operations, Caller caller, bool atomic) {
  Request& request = requests_.emplace_back();
  request.caller = caller;
  request.operations = std::move(operations);
  request.atomic = atomic;
  engine_.Run(request);
  return request;
}

const Result& TestServer::Try(std::string_view board, const Action& action, Caller caller) {
  return Run({{board, action}}, caller).results.front();
}

const Result& TestServer::Do(std::string_view board, const Action& action, Caller caller) {
  const Result& result = Try(board, action, caller);
  EXPECT_TRUE(result.status.ok()) << result.status;
  return result;
}

std::string_view TestServer::Code(std::string_view board, const Action& action, Caller caller) {
  const absl::Status& status = Try(board, action, caller).status;
  return status.ok() ? "ok" : NameOf(CodeOf(status));
}

Count TestServer::CountOf(std::string_view board, std::string_view key, WindowAt window) {
  return Do(board, ReadCount{.key = key, .window = window}).count;
}

Count TestServer::TotalOf(std::string_view board, WindowAt window) {
  return Do(board, ReadTotal{window}).count;
}

void PrintTo(const RankedItem& item, std::ostream* out) {
  *out << item.rank << ". " << item.key << '=' << item.count;
}

}  // namespace tally
