// Brings summed rows into a board of a running server: first a look at what would change, which
// finds every fault that can be foreseen, and then the writing, in chunks that are safe to resend.
#pragma once

#include <string>
#include <vector>

#include "cli/client.h"
#include "transfer/row_sums.h"

namespace tally::cli {

struct ImportTarget {
  std::string board;
  bool exists = false;
  Settings settings;
  Count total = 0;
};

struct ImportPreview {
  struct Change {
    std::string key;
    Count before = 0;
    Count after = 0;
  };

  std::size_t changed = 0;
  std::vector<Change> first_changes;
  Count total = 0;  // Afterwards.
};

struct ImportOptions {
  bool add = false;
  std::string id;  // Tells apart two imports that add the same rows.
  // Names a source that others may write to. Adding from it a second time is refused if its counts
  // differ from the first, since then nothing tells which of them are in already.
  std::string live_source;
};

absl::StatusOr<ImportTarget> FindTarget(const Client& client, const std::string& board);

// Changes nothing on the server. Unless adding, it sums the rows of aliases into their counters'.
absl::StatusOr<ImportPreview> Preview(const Client& client, const ImportTarget& target,
                                      transfer::RowSums& sums, bool add);

// Gives how many rows were skipped because an earlier run had added them.
absl::StatusOr<std::size_t> Apply(const Client& client, const ImportTarget& target,
                                  std::span<const transfer::Row> rows,
                                  const ImportOptions& options);

}  // namespace tally::cli
