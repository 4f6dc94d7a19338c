// The man page and shell completion, made from the table of commands.
#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include "cli/commands.h"
#include "cli/terminal.h"
#include "core/string_map.h"

namespace tally::cli {
namespace {

// A line that starts with a point or an apostrophe would be a request to roff.
std::string Roff(std::string_view text) {
  return "\\&" +
         absl::StrReplaceAll(
             AbslView(text),
             {{"\\", "\\e"}, {"-", "\\-"}, {"'", "\\(aq"}, {"`", "\\(ga"}, {"\n", "\n\\&"}});
}

std::string Synopsis(const Command& command) {
  std::string text = fmt::format("tally {}", command.name);
  for (const Parameter& parameter : command.parameters) {
    if (parameter.is_flag()) continue;
    const std::string word = fmt::format("{}{}", parameter.name, parameter.repeated ? "..." : "");
    text += parameter.optional ? fmt::format(" [{}]", word) : " " + word;
  }
  return text;
}

absl::Status PrintManual(const Arguments& /*arguments*/) {
  std::string page = fmt::format(".TH TALLY 1 \"\" \"tally " TALLY_VERSION
                                 "\"\n.nh\n.ad l\n.SH NAME\ntally \\- {}\n"
                                 ".SH SYNOPSIS\n.B tally\nCOMMAND [ARGUMENT...] [FLAG...]\n.SH "
                                 "DESCRIPTION\n{}\n.SH COMMANDS\n",
                                 kProgramSummary, Roff(kProgramDetails));
  for (const Command& command : AllCommands()) {
    page += fmt::format(".SS {}\n{}.\n", Roff(Synopsis(command)), Roff(command.summary));
    if (!command.details.empty()) page += Roff(command.details) + '\n';
    for (const Parameter& parameter : command.parameters) {
      page += fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}\n", Roff(parameter.name),
                          Roff(parameter.value), Roff(parameter.Description()));
    }
    page += ".PP\n.EX\n";
    for (const std::string_view example : command.examples) page += Roff(example) + '\n';
    page += ".EE\n";
  }
  return Print(page +
               ".SH FILES\n.TP\n/etc/default/tally\nThe variables of the packaged service.\n"
               ".TP\n/var/lib/tally\nIts embedded store, with the file admin\\-token.\n");
}

// Files are completed wherever nothing else matches.
std::string BashCompletion() {
  std::string names;
  std::string cases;
  for (const Command& command : AllCommands()) {
    names += fmt::format("{} ", command.name);
    std::string flags = "--help";
    for (const Parameter& parameter : command.parameters) {
      if (parameter.is_flag()) flags += fmt::format(" {}", parameter.name);
      if (parameter.choices.empty()) continue;
      cases += fmt::format("    {}:{}:[!-]*) words='{}' ;;\n", command.name,
                           parameter.is_flag() ? parameter.name : command.name,
                           fmt::join(parameter.choices, " "));
    }
    cases += fmt::format("    {}:*:-*) words='{}' ;;\n", command.name, flags);
  }
  return fmt::format(R"(_tally() {{
  local current=${{COMP_WORDS[COMP_CWORD]}} words=
  case "${{COMP_WORDS[1]}}:${{COMP_WORDS[COMP_CWORD - 1]}}:$current " in
{}  esac
  ((COMP_CWORD > 1)) || words='{}--help --version'
  COMPREPLY=($(compgen -W "$words" -- "$current"))
}}
complete -o default -F _tally tally
)",
                     cases, names);
}

std::string ZshCompletion() {
  const auto escaped = [](std::string_view text) {
    return absl::StrReplaceAll(AbslView(text),
                               {{"'", "'\\''"}, {"[", "\\["}, {"]", "\\]"}, {":", "\\:"}});
  };
  std::string names;
  std::string cases;
  for (const Command& command : AllCommands()) {
    names += fmt::format("    '{}:{}'\n", command.name, escaped(command.summary));
    cases += fmt::format("  {}) _arguments", command.name);
    for (const Parameter& parameter : command.parameters) {
      std::string action = parameter.kind == Parameter::Kind::kPath ? "_files" : " ";
      if (!parameter.choices.empty())
        action = fmt::format("({})", fmt::join(parameter.choices, " "));
      std::string spec = parameter.repeated ? "*" : "";
      if (parameter.is_flag())
        spec += fmt::format("{}[{}]", parameter.name, escaped(parameter.help));
      if (parameter.kind != Parameter::Kind::kSwitch) {
        spec += fmt::format(
            ":{}:{}", escaped(parameter.is_flag() ? parameter.value : parameter.name), action);
      }
      cases += fmt::format(" \\\n    '{}'", spec);
    }
    cases += " ;;\n";
  }
  return fmt::format(R"(#compdef tally
if ((CURRENT == 2)); then
  local -a names=(
{}  )
  _describe command names
  return
fi
shift words
((CURRENT--))
case $words[1] in
{}esac
)",
                     names, cases);
}

absl::Status PrintCompletion(const Arguments& arguments) {
  return Print(arguments.Text("SHELL") == "bash" ? BashCompletion() : ZshCompletion());
}

}  // namespace

std::vector<Command> ManualCommands() {
  return {
      {.name = "completion",
       .summary = "Print a shell's completion script",
       .parameters = {{.name = "SHELL", .help = "The shell", .choices = {"bash", "zsh"}}},
       .examples = {"source <(tally completion bash)", "tally completion zsh > ~/.zfunc/_tally"},
       .run = PrintCompletion},
      {.name = "manual",
       .summary = "Print the man page",
       .examples = {"tally manual | man -l -"},
       .run = PrintManual},
  };
}

}  // namespace tally::cli
