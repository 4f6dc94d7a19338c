#include "cli/client.h"
#include "cli/commands.h"
#include "cli/reply.h"
#include "cli/simple_call.h"
#include "cli/terminal.h"
#include "store/google/commands.h"

namespace tally::cli {
namespace {

absl::StatusOr<std::vector<Placement>> PlacementsOfBoards(const Arguments& arguments) {
  TALLY_ASSIGN_OR_RETURN(const std::string text, Ask(arguments, {.path = "/v1/boards"}));
  TALLY_ASSIGN_OR_RETURN(const auto reply, ParseReply(text));
  std::vector<Placement> placements;
  for (const auto& board : ItemsOf(Member(reply, "boards"))) {
    TALLY_ASSIGN_OR_RETURN(const Settings settings, SettingsOf(board));
    placements.push_back(settings.placement);
  }
  return placements;
}

absl::Status RunIndexes(const Arguments& arguments) {
  const std::string store = arguments.Text("--store");
  auto definitions = IndexDefinitions(store, {});
  if (!definitions.ok()) {
    return WrongCall(fmt::format("{}; pass --store firestore or --store datastore",
                                 MessageOf(definitions.status())));
  }
  if (arguments.Has("--no-boards")) return Print(*definitions);
  TALLY_ASSIGN_OR_RETURN(const auto placements, PlacementsOfBoards(arguments));
  definitions = IndexDefinitions(store, placements);
  return definitions.ok() ? Print(*definitions) : definitions.status();
}

}  // namespace

Command IndexesCommand() {
  return {
      .name = "indexes",
      .summary = "Print the indexes that Firestore or Datastore needs",
      .details =
          "As firestore.indexes.json or index.yaml. It asks the server which boards are mapped\n"
          "onto an app's documents.",
      .parameters = {{"--store", "STORE", "The store's URL, or only firestore or datastore"},
                     {"--no-boards", "",
                      "Only what Tally's own documents need; this asks no server",
                      Parameter::Kind::kSwitch},
                     UrlFlag()},
      .examples = {"tally indexes --store firestore > firestore.indexes.json",
                   "tally indexes --store datastore > index.yaml"},
      .run = RunIndexes,
  };
}

}  // namespace tally::cli
