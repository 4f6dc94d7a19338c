// The only file that includes CLI11, which is slow to compile.
#include "cli/command_line.h"

#include <fmt/format.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <cstdio>

#include "cli/commands.h"
#include "cli/terminal.h"

namespace tally::cli {
namespace {

constexpr int kExitFailed = 1;
constexpr int kExitWrongCall = 2;

void Declare(CLI::App& app, const Parameter& parameter) {
  const std::string name(parameter.name);
  const std::string description = parameter.Description();
  if (parameter.kind == Parameter::Kind::kSwitch) {
    app.add_flag(name, description);
    return;
  }
  CLI::Option* option = app.add_option(name, CLI::callback_t(), description);
  option->option_text(parameter.is_flag() ? std::string(parameter.value) : " ");
  if (!parameter.is_flag() && !parameter.optional) option->required();
  if (!parameter.repeated) return;
  option->take_all();
  // CLI11's usual way to take many values would read the key "[a,b]" as the two keys a and b.
  constexpr int kAny = CLI::detail::expected_max_vector_size;
  if (!parameter.is_flag()) option->expected(kAny, kAny);
}

void Declare(CLI::App& root, const Command& command) {
  CLI::App& app = *root.add_subcommand(std::string(command.name), std::string(command.summary));
  for (const Parameter& parameter : command.parameters) Declare(app, parameter);
  std::string footer(command.details);
  if (!footer.empty()) footer += "\n\n";
  app.footer(fmt::format("{}Examples:\n  {}", footer, fmt::join(command.examples, "\n  ")));
}

absl::Status Run(const Command& command, const CLI::App& app) {
  Arguments arguments;
  for (const Parameter& parameter : command.parameters) {
    const CLI::Option& option = *app.get_option(std::string(parameter.name));
    TALLY_RETURN_IF_ERROR(arguments.Bind(parameter, option.results()));
  }
  return command.run(arguments);
}

int Finish(const absl::Status& status, std::string_view command) {
  if (status.ok()) return 0;
  Note(fmt::format("tally: {}", MessageOf(status)));
  if (!IsWrongCall(status)) return kExitFailed;
  fmt::print(stderr, "See `tally {}{}--help`.\n", command, command.empty() ? "" : " ");
  return kExitWrongCall;
}

}  // namespace

int RunCommandLine(std::span<const Command> commands, int argc, const char* const* argv) {
  CLI::App root(std::string(kProgramSummary), "tally");
  root.set_version_flag("--version", "tally " TALLY_VERSION);
  root.require_subcommand(1);
  root.get_formatter()->label("SUBCOMMAND", "COMMAND");
  root.group("Commands");
  for (const Command& command : commands) Declare(root, command);
  root.footer(std::string(kProgramDetails));
  if (argc < 2) {
    fmt::print(stderr, "{}", root.help());
    return kExitWrongCall;
  }

  const std::string_view word = argv[1];
  const auto command = std::ranges::find(commands, word, &Command::name);
  try {
    root.parse(argc, argv);
  } catch (const CLI::Success& success) {
    return root.exit(success);
  } catch (const CLI::ParseError& error) {
    if (command != commands.end()) return Finish(WrongCall(error.what()), word);
  }
  if (command == commands.end()) {
    return Finish(WrongCall(fmt::format("\"{}\" is not a command", word)), "");
  }
  return Finish(Run(*command, *root.get_subcommand(std::string(word))), word);
}

}  // namespace tally::cli
