#include "engine/reader.h"

#include <vector>

namespace tally {

void Reader::Read(std::span<Request* const> requests, Planner::Part part, KnownBoards& boards,
                  absl::Time now) {
  if (requests.empty()) return;
  for (bool again = true; again;) {
    planner_.Start(requests, part);
    if (const absl::Status status = RunRules(boards, now); !status.ok()) {
      return planner_.Fail(status);
    }
    if (part == Planner::Part::kQueries) {
      for (Request* request : requests) RunQueries(sources_, boards, now, *request);
    }
    const absl::StatusOr<bool> learned = LearnOfAliases(requests, part, boards);
    if (!learned.ok()) return planner_.Fail(learned.status());
    again = *learned;
  }
}

absl::Status Reader::RunRules(const KnownBoards& boards, absl::Time now) {
  const Facts facts{.now = now};
  workspace_.Start(boards, /*verify=*/false, planner_.operations());
  for (planner_.Pass(workspace_, facts); !workspace_.complete(); planner_.Pass(workspace_, facts)) {
    TALLY_RETURN_IF_ERROR(sources_.store.Read(workspace_.Ask()));
  }
  return absl::OkStatus();
}

// The rules look for no aliases on a board that has never had one. Its first merge may have come
// since the board was cached, and would make the merged key read as 0.
absl::StatusOr<bool> Reader::LearnOfAliases(std::span<Request* const> requests, Planner::Part part,
                                            KnownBoards& boards) {
  absl::flat_hash_set<std::string_view, StringHash> doubted;
  for (const Request* request : requests) {
    for (std::size_t i = 0; i < request->results.size(); ++i) {
      const Result& result = request->results[i];
      if (result.existed || result.key.empty() || !result.status.ok()) continue;
      const Operation& operation = request->operations[i];
      if (Planner::PartOf(operation) == part && !boards.at(operation.board)->features.key_marks) {
        doubted.insert(operation.board);
      }
    }
  }
  if (doubted.empty()) return false;

  std::vector<MarkRead> reads;
  for (const std::string_view board : doubted) reads.push_back({.name = BoardMarkName(board)});
  const Catalog::Ticket ticket = catalog_.TakeTicket();
  TALLY_RETURN_IF_ERROR(sources_.store.Read({.marks = reads}));
  bool learned = false;
  for (const MarkRead& read : reads) {
    TALLY_ASSIGN_OR_RETURN(BoardPtr board, catalog_.Observe(read, ticket));
    if (!board || !board->features.key_marks) continue;
    boards.at(read.name.board) = std::move(board);
    learned = true;
  }
  return learned;
}

}  // namespace tally
