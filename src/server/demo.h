// The boards behind the page at /demo. Their settings stay private: they are open to the public
// only through EngineOptions::open_boards, and so only while --demo is given.
#pragma once

#include <string>
#include <vector>

#include "engine/engine.h"

namespace tally {

std::vector<std::string> DemoBoards();
absl::Status CreateDemoBoards(Engine& engine);

}  // namespace tally
