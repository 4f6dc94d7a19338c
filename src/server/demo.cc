#include "server/demo.h"

#include <array>

namespace tally {
namespace {

struct DemoBoard {
  std::string_view name;
  std::string_view settings;
};

constexpr auto kDemoBoards = std::to_array<DemoBoard>({
    {"demo-likes", R"({"user_limit": 1})"},
    {"demo-claps", R"({"user_limit": 50})"},
    {"demo-views", R"({"windows": ["day", "7d"]})"},
});

}  // namespace

std::vector<std::string> DemoBoards() {
  std::vector<std::string> names;
  names.reserve(kDemoBoards.size());
  for (const DemoBoard& board : kDemoBoards) names.emplace_back(board.name);
  return names;
}

absl::Status CreateDemoBoards(Engine& engine) {
  Request request;
  request.caller.internal = true;
  request.atomic = true;
  for (const DemoBoard& board : kDemoBoards) {
    request.operations.push_back({board.name, ConfigureBoard{board.settings}});
  }
  engine.Run(request);
  return request.results.front().status;
}

}  // namespace tally
