#include "engine/committer.h"

#include <spdlog/spdlog.h>

#include <algorithm>

namespace tally {

Committer::Committer(Store& store, Catalog& catalog, RateLimiter& limiter, Statistics& statistics,
                     const Environment& environment, Hooks hooks)
    : store_(store),
      traits_(store.traits()),
      catalog_(catalog),
      limiter_(limiter),
      statistics_(statistics),
      environment_(environment),
      hooks_(std::move(hooks)) {
  facts_.has_documents = traits_.has_documents;
  facts_.random = [this] {
    if (next_random_ == randoms_.size()) randoms_.push_back(environment_.random());
    return randoms_[next_random_++];
  };
  facts_.admit_new_key = [this](const Request& request, const Board& board) {
    return AdmitNewKey(request, board);
  };
}

bool Committer::Commit(std::span<Request* const> requests, KnownBoards& boards) {
  planner_.Start(requests, Planner::Part::kAllButQueries);
  if (planner_.operations() == 0) return false;
  const bool divisible = requests.size() > 1;
  const absl::Status status = Settle(boards, divisible ? traits_.batch_records : SIZE_MAX);
  if (status.ok()) {
    for (const auto& [account, keys] : new_keys_) limiter_.Charge(account, keys, facts_.now);
    return true;
  }
  const ErrorCode code = CodeOf(status);
  if (code == ErrorCode::kUnavailable || code == ErrorCode::kOutcomeUnknown || !divisible) {
    planner_.Fail(status);
    return true;
  }
  // The store objects to the size of this batch or to one request in it. The others need not fail.
  planner_.Fail(absl::OkStatus());
  Commit(requests.first(requests.size() / 2), boards);
  for (auto& [name, board] : boards) board = catalog_.Resolve(name).value_or(board);
  Commit(requests.subspan(requests.size() / 2), boards);
  return true;
}

absl::Status Committer::Settle(KnownBoards& boards, std::size_t most_records) {
  const absl::Time start = environment_.now();
  const absl::Time deadline = start + traits_.commit_patience;
  StringSet exclusive;
  conflict_ = absl::OkStatus();
  for (int attempt = 0;; ++attempt) {
    TALLY_ASSIGN_OR_RETURN(const Attempt end, Try(boards, most_records, exclusive, deadline));
    if (end == Attempt::kDone) break;
    if (end == Attempt::kConflict) ++statistics_.conflicts;
    const bool at_once = end == Attempt::kLearned && attempt < 3;
    if (!at_once && !BackOff(attempt, deadline)) {
      return Error(ErrorCode::kUnavailable,
                   "the store kept refusing this write as conflicting; nothing was applied, so "
                   "try again{}",
                   conflict_.ok() ? "" : fmt::format(" ({})", MessageOf(conflict_)));
    }
  }
  statistics_.commit_nanoseconds += static_cast<std::uint64_t>(
      std::max<std::int64_t>(absl::ToInt64Nanoseconds(environment_.now() - start), 0));
  return absl::OkStatus();
}

absl::StatusOr<Committer::Attempt> Committer::Try(KnownBoards& boards, std::size_t most_records,
                                                  StringSet& exclusive, absl::Time deadline) {
  facts_.now = environment_.now();
  randoms_.clear();
  workspace_.Start(boards, traits_.shared, planner_.operations());
  Pass();
  // Before the reads, which a store may bill.
  if (workspace_.counters().size() + workspace_.marks().size() > most_records) {
    return Error(ErrorCode::kTooLarge, "the batch has too many records");
  }
  std::vector<Claim> claims = workspace_.Claims();
  for (Claim& claim : claims) claim.exclusive = claim.exclusive || exclusive.contains(claim.board);

  const Catalog::Ticket ticket = catalog_.TakeTicket();
  const std::unique_ptr<Transaction> transaction = store_.Begin(claims);
  while (!workspace_.complete()) {
    const Lookup lookup = workspace_.Ask();
    TALLY_RETURN_IF_ERROR(transaction->Read(lookup));
    if (traits_.shared) {
      TALLY_ASSIGN_OR_RETURN(const bool learned, catalog_.Learn(lookup.marks, ticket, boards));
      if (learned) return Attempt::kLearned;
    }
    Pass();
  }

  const Batch batch = workspace_.MakeBatch();
  if (batch.empty()) return Attempt::kDone;
  if (traits_.shared) {
    // The real counts may call for more than the first pass claimed. Both list the same boards.
    const std::vector<Claim> needed = workspace_.Claims();
    const std::size_t before = exclusive.size();
    for (std::size_t i = 0; i < needed.size(); ++i) {
      if (needed[i].exclusive && !claims[i].exclusive) exclusive.insert(needed[i].board);
    }
    if (exclusive.size() > before) return Attempt::kLearned;
  }
  return Send(*transaction, batch, deadline);
}

absl::StatusOr<Committer::Attempt> Committer::Send(Transaction& transaction, const Batch& batch,
                                                   absl::Time deadline) {
  for (int attempt = 0;; ++attempt) {
    const CommitResult result = transaction.Commit(batch);
    switch (result.outcome) {
      case Outcome::kApplied:
        ++statistics_.batches;
        catalog_.OnCommit(batch);
        hooks_.on_commit(batch);
        return Attempt::kDone;
      case Outcome::kConflict:
        conflict_ = result.cause;
        return Attempt::kConflict;
      case Outcome::kRejected:
        TALLY_CHECK(!result.cause.ok());
        return result.cause;
      case Outcome::kUnknown:
        ++statistics_.unknown_outcomes;
        // However long the silence took, asking once more may settle it.
        if (BackOff(attempt, attempt == 0 ? absl::InfiniteFuture() : deadline)) continue;
        spdlog::warn("gave up on learning the outcome of a commit: {}", MessageOf(result.cause));
        return Error(ErrorCode::kOutcomeUnknown,
                     "the store did not say whether this was applied ({}); send it again with the "
                     "same id",
                     MessageOf(result.cause));
    }
  }
}

void Committer::Pass() {
  next_random_ = 0;
  new_keys_.clear();
  planner_.Pass(workspace_, facts_);
}

bool Committer::BackOff(int attempt, absl::Time deadline) {
  constexpr int kMostDoublings = 6;
  const std::int64_t ceiling_us = std::int64_t{4000} << std::min(attempt, kMostDoublings);
  const absl::Duration wait =
      absl::Microseconds(static_cast<std::int64_t>(environment_.random() >> 1U) % ceiling_us);
  return environment_.now() + wait < deadline && hooks_.pause(wait);
}

absl::Status Committer::AdmitNewKey(const Request& request, const Board& board) {
  const Allowance allowance =
      Allowance::NewKeys(request.admission.visitor, board.name, board.settings);
  std::int64_t& keys = new_keys_[allowance.account];
  TALLY_RETURN_IF_ERROR(limiter_.Check(allowance, keys + 1, facts_.now));
  ++keys;
  return absl::OkStatus();
}

}  // namespace tally
