#include "live/topic.h"

namespace tally::live {

void AddRead(const Topic& topic, Request& request) {
  Operation& read = request.operations.emplace_back(Operation{.board = request.Keep(topic.board)});
  switch (topic.kind) {
    case Topic::Kind::kCount:
      read.action = ReadCount{.key = request.Keep(topic.name)};
      break;
    case Topic::Kind::kTotal:
      read.action = ReadTotal{};
      break;
    case Topic::Kind::kTop:
      read.action = Top{.window = {.window = topic.window}, .limit = topic.limit};
      break;
  }
}

}  // namespace tally::live
