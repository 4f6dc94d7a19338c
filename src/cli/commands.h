// Every command of the program. Each is declared beside the code that runs it.
#pragma once

#include <string_view>
#include <vector>

#include "cli/command.h"

namespace tally::cli {

inline constexpr std::string_view kProgramSummary =
    "Exact, ranked, live counters for likes, views and plays";

inline constexpr std::string_view kProgramDetails =
    "Start with `tally serve`. The other commands are clients of a running server.\n"
    "Each flag is also a variable: TALLY_STORE for --store. TALLY_TOKEN holds the token.\n"
    "Exit status: 0 done, 1 failed, 2 wrong call.";

// In the order that help lists them.
std::vector<Command> AllCommands();

Command ServeCommand();
std::vector<Command> CounterCommands();
std::vector<Command> RankingCommands();
Command WatchCommand();
std::vector<Command> AdminCommands();
Command IndexesCommand();
Command ImportCommand();
Command ExportCommand();
Command BackupCommand();
Command RestoreCommand();
std::vector<Command> ManualCommands();

}  // namespace tally::cli
