// Finds the command that a command line names, and runs it.
#pragma once

#include <span>

#include "cli/command.h"

namespace tally::cli {

// Gives the exit status: 0 done, 1 failed, 2 wrong call.
int RunCommandLine(std::span<const Command> commands, int argc, const char* const* argv);

}  // namespace tally::cli
