// A command that is one call to the server and a table of its reply.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cli/command.h"

namespace tally::cli {

struct SimpleCall {
  std::string_view method = "GET";
  // After the path of the argument BOARD, unless it starts with /v1.
  std::string path;
  // The arguments to send, in the query of a GET or else as JSON: "--if-count" as if_count.
  std::vector<std::string_view> arguments;
  std::string body;       // Instead of those.
  std::string_view list;  // The field of the reply that has the rows. Empty: it is the only row.
  // The fields to show; one that no row has is left out.
  std::vector<std::string_view> columns;
  std::string_view if_empty;  // What to say when there is nothing to show.
};

// Gives the body of the reply.
absl::StatusOr<std::string> Ask(const Arguments& arguments, const SimpleCall& call);
// Asks, and prints the reply: as a table, or with --json as it came.
absl::Status Show(const Arguments& arguments, const SimpleCall& call);

// Those of these arguments that are present, from the ? on.
std::string QueryOf(const Arguments& arguments, const std::vector<std::string_view>& names);

// Parameters that many commands share.
Parameter BoardParameter();
Parameter KeysParameter();
Parameter JsonFlag();
Parameter WindowFlag();
Parameter AtFlag();

}  // namespace tally::cli
