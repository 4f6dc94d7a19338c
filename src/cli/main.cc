#include "cli/command_line.h"
#include "cli/commands.h"

int main(int argc, char** argv) {
  return tally::cli::RunCommandLine(tally::cli::AllCommands(), argc, argv);
}
