#include "cli/command_line.h"
#include "cli/commands.h"

// Without its own thread, jemalloc gives freed memory back only while the program is busy.
const char* malloc_conf = "background_thread:true";

int main(int argc, char** argv) {
  return tally::cli::RunCommandLine(tally::cli::AllCommands(), argc, argv);
}
