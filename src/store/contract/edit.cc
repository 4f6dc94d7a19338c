#include "store/contract/edit.h"

#include <absl/time/clock.h>

#include <algorithm>
#include <map>

#include "store/contract/model.h"

namespace tally::contract {
namespace {

constexpr int kMaxTries = 200;
constexpr absl::Duration kPause = absl::Milliseconds(25);

std::vector<Claim> ClaimsOf(const Edit& edit) {
  std::map<std::string, bool> boards;
  for (const CounterEdit& counter : edit.counters) {
    boards[counter.set.board] |= counter.kind != CounterChange::Kind::kAdd;
  }
  for (const MarkChange& change : edit.marks) {
    const MarkKind kind = change.name.kind;
    boards[change.name.board] |= kind == MarkKind::kBoard || kind == MarkKind::kKey;
  }
  for (const Retirement& retirement : edit.retirements) boards[retirement.board] = true;
  std::vector<Claim> claims;
  claims.reserve(boards.size());
  for (const auto& [board, exclusive] : boards) {
    claims.push_back({.board = board, .exclusive = exclusive || edit.exclusive});
  }
  return claims;
}

}  // namespace

MarkName BoardMark(std::string board) {
  return {.kind = MarkKind::kBoard, .board = std::move(board)};
}

MarkName TokenMark(std::string name) { return {.kind = MarkKind::kToken, .key = std::move(name)}; }

MarkName MarkOf(MarkKind kind, const SetName& set, std::string key, std::string subject) {
  if (!subject.empty()) subject.resize(22, '_');
  return {kind, set.board, set.generation, std::move(key), std::move(subject)};
}

std::int64_t Tomorrow() { return absl::ToUnixSeconds(absl::Now() + absl::Hours(24)); }

SetName Period(SetName set, std::string period) {
  set.period = std::move(period);
  return set;
}

Attempt::Attempt(Store& store, const Edit& edit)
    : edit_(edit), patience_(store.traits().commit_patience), claims_(ClaimsOf(edit)) {
  for (const CounterEdit& counter : edit.counters) {
    counters_.push_back({.set = IndexOf(counter.set), .key = counter.key});
  }
  for (const MarkChange& change : edit.marks) marks_.push_back({.name = change.name});
  for (const Claim& claim : claims_) {
    const MarkName name = BoardMark(claim.board);
    if (claim.board.empty() || std::ranges::count(marks_, name, &MarkRead::name) > 0) continue;
    marks_.push_back({.name = name});
  }
  transaction_ = store.Begin(claims_);
  read_ = transaction_->Read(
      {.sets = sets_, .counters = counters_, .summaries = summaries_, .marks = marks_});
}

std::uint32_t Attempt::IndexOf(const SetName& set) {
  const auto index =
      static_cast<std::uint32_t>(std::ranges::find(sets_, IdOf(set), IdOf) - sets_.begin());
  if (index == sets_.size()) {
    sets_.push_back(set);
    summaries_.push_back({.set = index});
  }
  return index;
}

Batch Attempt::Plan() const {
  Batch batch = {.sets = sets_, .marks = edit_.marks, .retirements = edit_.retirements};
  for (const SummaryRead& read : summaries_) {
    batch.summaries.push_back({.set = read.set, .before = read.summary, .after = read.summary});
  }
  for (std::size_t i = 0; i < counters_.size(); ++i) {
    const CounterRead& read = counters_[i];
    const std::optional<Count> after = CountAfter(edit_.counters[i], read.count);
    batch.counters.push_back({.set = read.set,
                              .kind = edit_.counters[i].kind,
                              .existed = read.exists,
                              .key = read.key,
                              .before = read.count,
                              .after = after.value_or(0),
                              .hint = read.hint});
    Summary& summary = batch.summaries[read.set].after;
    summary.total = WrappingSum({summary.total, after.value_or(0), ~read.count, 1});
    summary.size += static_cast<int>(after.has_value()) - static_cast<int>(read.exists);
  }
  return batch;
}

CommitResult Attempt::Commit() {
  const std::unique_ptr<Transaction> transaction = std::move(transaction_);
  if (!read_.ok()) return {.outcome = Outcome::kRejected, .cause = read_};
  const Batch batch = Plan();
  CommitResult result = transaction->Commit(batch);
  const absl::Time deadline = absl::Now() + patience_;
  while (result.outcome == Outcome::kUnknown && absl::Now() < deadline) {
    absl::SleepFor(kPause);
    result = transaction->Commit(batch);
  }
  return result;
}

absl::Status Commit(Store& store, const Edit& edit) {
  for (int tries = 0; tries < kMaxTries; ++tries) {
    const CommitResult result = Attempt(store, edit).Commit();
    if (result.outcome == Outcome::kApplied) return absl::OkStatus();
    if (result.outcome != Outcome::kConflict) {
      return Error(ErrorCode::kUnavailable, "not applied: {}", MessageOf(result.cause));
    }
    if (!store.traits().shared) return Error(ErrorCode::kUnavailable, "a lone store conflicted");
    absl::SleepFor(kPause);
  }
  return Error(ErrorCode::kUnavailable, "the conflicts never ended");
}

}  // namespace tally::contract
