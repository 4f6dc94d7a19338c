#include "engine/reader.h"

#include <algorithm>
#include <vector>

#include "core/marks.h"

namespace tally {
namespace {

// Each further one takes another merge or refill in the middle of the one before.
constexpr int kMaxReadAttempts = 100;

bool IsAlias(const MarkRead& read) {
  return read.name.kind == MarkKind::kKey && read.mark &&
         !DecodeKeyState(read.mark->value).alias.empty();
}

}  // namespace

void Reader::Read(std::span<Request* const> requests, Planner::Part part, KnownBoards& boards,
                  absl::Time now) {
  if (requests.empty()) return;
  for (int attempt = 0; attempt < kMaxReadAttempts; ++attempt) {
    planner_.Start(requests, part);
    if (const absl::Status status = RunRules(boards, now); !status.ok()) {
      return planner_.Fail(status);
    }
    if (part == Planner::Part::kQueries) {
      for (Request* request : requests) RunQueries(sources_, boards, now, *request);
    }
    const absl::StatusOr<bool> outdated = Outdated(requests, part, boards);
    if (!outdated.ok()) return planner_.Fail(outdated.status());
    if (!*outdated) return;
  }
  planner_.Fail(
      Error(ErrorCode::kUnavailable, "the board kept changing under this read; try again"));
}

absl::Status Reader::RunRules(const KnownBoards& boards, absl::Time now) {
  const Facts facts{.now = now};
  workspace_.Start(boards, /*verify=*/false, planner_.operations());
  for (planner_.Pass(workspace_, facts); !workspace_.complete(); planner_.Pass(workspace_, facts)) {
    TALLY_RETURN_IF_ERROR(sources_.store.Read(workspace_.Ask()));
  }
  return absl::OkStatus();
}

// A board may have been refilled or had its first merge since it was cached, and a query's key may
// have been merged since the rules followed it. Each hides counters, so a read that found nothing
// stands only if none of this has happened.
absl::StatusOr<bool> Reader::Outdated(std::span<Request* const> requests, Planner::Part part,
                                      KnownBoards& boards) {
  absl::flat_hash_set<std::string_view, StringHash> doubted_boards;
  absl::flat_hash_set<MarkName> doubted_keys;
  for (const Request* request : requests) {
    for (std::size_t i = 0; i < request->results.size(); ++i) {
      const Result& result = request->results[i];
      const Operation& operation = request->operations[i];
      if (result.existed || !result.status.ok() || Planner::PartOf(operation) != part ||
          operation.board.empty() || std::holds_alternative<Authorize>(operation.action)) {
        continue;
      }
      doubted_boards.insert(operation.board);
      const Board& board = *boards.at(operation.board);
      if (part == Planner::Part::kQueries && board.features.key_marks && !result.key.empty()) {
        doubted_keys.insert(MarkOf(board, MarkKind::kKey, result.key));
      }
    }
  }
  if (doubted_boards.empty()) return false;

  std::vector<MarkRead> reads;
  for (const std::string_view board : doubted_boards) reads.push_back({BoardMarkName(board)});
  for (const MarkName& key : doubted_keys) reads.push_back({key});
  const Catalog::Ticket ticket = catalog_.TakeTicket();
  TALLY_RETURN_IF_ERROR(sources_.store.Read({.marks = reads}));
  if (std::ranges::any_of(reads, IsAlias)) return true;
  return catalog_.Learn(reads, ticket, boards);
}

}  // namespace tally
