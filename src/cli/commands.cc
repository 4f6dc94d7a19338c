#include "cli/commands.h"

namespace tally::cli {

std::vector<Command> AllCommands() {
  std::vector<Command> all;
  for (const std::vector<Command>& group : {{ServeCommand()},
                                            CounterCommands(),
                                            RankingCommands(),
                                            {WatchCommand()},
                                            AdminCommands(),
                                            {IndexesCommand()},
                                            {ImportCommand(), ExportCommand()},
                                            {BackupCommand(), RestoreCommand()},
                                            ManualCommands()}) {
    all.insert(all.end(), group.begin(), group.end());
  }
  return all;
}

}  // namespace tally::cli
