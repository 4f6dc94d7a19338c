#include "cli/commands.h"

namespace tally::cli {

std::vector<Command> AllCommands() { return {ServeCommand()}; }

}  // namespace tally::cli
