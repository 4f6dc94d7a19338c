#include "store/google/transaction.h"

#include <algorithm>

#include "store/google/lookup.h"
#include "store/google/mapping.h"

namespace tally::google {
namespace {

constexpr int kLossesBeforePause = 3;
constexpr absl::Duration kPause = absl::Seconds(3);
constexpr absl::Duration kWriterMemory = absl::Seconds(10);

CommitResult Conflict(std::string_view why) {
  return {Outcome::kConflict, MakeError(ErrorCode::kUnavailable, why)};
}

}  // namespace

OptimisticTransaction::OptimisticTransaction(const Context& context, Writer& writer,
                                             std::span<const Claim> claims)
    : context_(context), writer_(writer), draft_(context), id_(context.NewId()) {
  for (const Claim& claim : claims) {
    boards_.push_back({.claim = claim, .batch_id = id_});
    draft_.LedgerOf(claim.board);
  }
}

absl::Status OptimisticTransaction::Read(const Lookup& lookup) {
  TALLY_RETURN_IF_ERROR(LookUpToWrite(draft_, lookup));
  for (SummaryRead& read : lookup.summaries) {
    const SetName& set = lookup.sets[read.set];
    const auto board =
        std::ranges::find(boards_, set.board, [](const BoardCommit& b) { return b.claim.board; });
    if (!set.placement || set.placement->document.empty() || board == boards_.end() ||
        draft_.LedgerOf(set.board).head.generations.contains(set.generation)) {
      continue;
    }
    TALLY_ASSIGN_OR_RETURN(board->censuses[set.generation], CountForMapping(draft_, set));
    read.summary = board->censuses[set.generation].summary;
  }
  return absl::OkStatus();
}

CommitResult OptimisticTransaction::Commit(const Batch& batch) {
  if (!writes_.empty()) return Resend();
  // Its reads were all of one moment, so a batch that changes nothing has nothing to check.
  if (batch.empty() && batch.summaries.empty()) return {};
  if (const absl::Status loaded = draft_.Load(); !loaded.ok()) return {Outcome::kRejected, loaded};

  const absl::Time now = draft_.view().time();
  std::erase_if(writer_.boards,
                [&](const auto& board) { return now - board.second.last > kWriterMemory; });
  for (BoardCommit& board : boards_) {
    const Head& head = draft_.LedgerOf(board.claim.board).head;
    if (head.paused_until > now && head.paused_by != writer_.id) {
      return Conflict("another server is changing the board");
    }
    Writer::Attempts& attempts = writer_.boards[board.claim.board];
    board.hurried = now - attempts.last_ordinary < context_.rest;
    attempts.last = now;
    if (!board.claim.exclusive) attempts.last_ordinary = now;
  }

  CommitResult result = FirstCommit(batch);
  for (const BoardCommit& board : boards_) {
    int& losses = writer_.boards[board.claim.board].exclusive_losses;
    losses = board.claim.exclusive && result.outcome == Outcome::kConflict ? losses + 1 : 0;
    if (losses >= kLossesBeforePause && !writes_.empty()) AskOthersToWait(board.claim.board);
  }
  return result;
}

CommitResult OptimisticTransaction::FirstCommit(const Batch& batch) {
  for (const BoardCommit& board : boards_) {
    absl::StatusOr<std::optional<Carrier>> carrier = PlanBoard(draft_, batch, board);
    if (!carrier.ok()) return {Outcome::kRejected, carrier.status()};
    if (!carrier->has_value()) return Conflict("the board's roll-up is behind");
    // The commit is atomic, so any one board's will do.
    carrier_ = **std::move(carrier);
  }
  writes_ = draft_.writes().Take();
  return context_.database.Commit(writes_);
}

// The carrier's precondition lets one write follow the one that was read. Whose that was, or is
// made to be, settles the matter for every copy of this commit that is still on its way.
CommitResult OptimisticTransaction::Resend() {
  CommitResult resent = context_.database.Commit(writes_);
  if (resent.outcome == Outcome::kApplied || resent.outcome == Outcome::kUnknown) return resent;

  View view(context_.database);
  view.Want(carrier_.path);
  if (const absl::Status fetched = view.Fetch(); !fetched.ok()) return {Outcome::kUnknown, fetched};
  absl::StatusOr<WriteLog> log = DecodeLog(view.Find(carrier_.path));
  if (!log.ok()) return {Outcome::kUnknown, log.status()};

  if (log->sequence == carrier_.log.sequence) {
    Writes fence(view);
    log->Append(0);
    Encode(*log, fence.IfUnchanged(carrier_.path));
    const CommitResult fenced = context_.database.Commit(fence.Take());
    if (fenced.outcome != Outcome::kApplied) return {Outcome::kUnknown, fenced.cause};
    return resent;
  }
  const std::optional<std::int64_t> winner = log->IdOfWrite(carrier_.log.sequence + 1);
  if (!winner) {
    return {Outcome::kUnknown,
            Error(ErrorCode::kUnavailable, "too many commits have passed to look this one up")};
  }
  return *winner == id_ ? CommitResult() : Conflict("another commit came first");
}

// An exclusive batch needs every lane to stand still, which other servers' traffic may never allow.
void OptimisticTransaction::AskOthersToWait(const std::string& board) {
  AmendHead(context_, board, 0, [&](Draft& draft, Head& head) {
    if (head.open_lanes == 0 || head.paused_until > draft.view().time()) return false;
    head.paused_until = draft.view().time() + kPause;
    head.paused_by = writer_.id;
    return true;
  });
}

std::vector<const Head*> OptimisticTransaction::heads() {
  std::vector<const Head*> heads;
  heads.reserve(boards_.size());
  for (const BoardCommit& board : boards_)
    heads.push_back(&draft_.LedgerOf(board.claim.board).head);
  return heads;
}

}  // namespace tally::google
