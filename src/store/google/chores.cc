#include "store/google/chores.h"

#include <algorithm>
#include <utility>

#include "store/google/census.h"
#include "store/google/marks.h"
#include "store/google/roll_up.h"

namespace tally::google {
namespace {

constexpr std::size_t kKeysPerCommit = 500;
constexpr std::size_t kDeletesPerStep = 500;

// For a commit that is harmless when repeated.
absl::Status Persist(const Pace& pace, const std::function<CommitResult(int failures)>& commit) {
  for (int failures = 0;; ++failures) {
    const CommitResult result = commit(failures);
    if (result.outcome == Outcome::kApplied || result.outcome == Outcome::kRejected) {
      return result.cause;
    }
    if (!pace(failures + 1)) return Error(ErrorCode::kUnavailable, "{}", MessageOf(result.cause));
  }
}

GenerationState* LiveState(Head& head, Generation generation) {
  const auto state = head.generations.find(generation);
  return state == head.generations.end() || state->second.retired ? nullptr : &state->second;
}

CommitResult RollUpSome(const Context& context, const SetName& set,
                        std::span<const std::string> keys, bool wary) {
  Draft draft(context);
  Head& head = draft.LedgerOf(set.board).head;
  const absl::Status planned = [&]() -> absl::Status {
    TALLY_RETURN_IF_ERROR(draft.Load());
    if (LiveState(head, set.generation) == nullptr) {
      return Error(ErrorCode::kNotFound, "the board was deleted during its recount");
    }
    TALLY_RETURN_IF_ERROR(
        RollUpKeys(draft, head, head.SetOf(set.generation, set.period), keys, wary));
    ChangedKeys changed;
    for (const std::string& key : keys) changed.Add(key);
    head.Announce(draft.view().time(), std::move(changed));
    return draft.WriteHead(head, 0);
  }();
  return planned.ok() ? draft.Commit() : CommitResult{Outcome::kRejected, planned};
}

// If it is never finished, the next recount is left to find the documents created meanwhile.
absl::Status BeginRecount(const Context& context, const SetName& set, const Pace& pace) {
  const auto begin = [&](Draft& /*draft*/, Head& head) {
    GenerationState* state = LiveState(head, set.generation);
    if (state == nullptr || state->counted_until == kWhileRecounting) return false;
    state->counted_until = kWhileRecounting;
    return true;
  };
  TALLY_RETURN_IF_ERROR(
      Persist(pace, [&](int) { return AmendHead(context, set.board, 0, begin); }));
  // For batches that read the head before.
  return pace(0) ? absl::OkStatus() : Error(ErrorCode::kUnavailable, "the server is stopping");
}

// Gives false if another recount came first: its difference may include some of this one's.
absl::StatusOr<bool> Correct(const Context& context, const SetName& set, std::int64_t recounts,
                             const Posting& difference, const SetCensus& census, const Pace& pace) {
  const std::int64_t id = context.NewId();
  bool overtaken = false;
  const auto correct = [&](Draft& draft, Head& head) {
    GenerationState* state = LiveState(head, set.generation);
    if (state == nullptr || state->recounts != recounts) {
      overtaken = state != nullptr && std::ranges::count(head.log.ids, id) == 0;
      return false;
    }
    ++state->recounts;
    state->strangers = census.findings.strangers;
    state->extension = census.findings.extension;
    state->counted_until = census.time;
    state->partly_counted = false;
    state->owes_recount = !census.out_of_step.empty();
    draft.Post(head, difference);
    draft.ShowTotal(head, set.generation);
    head.Announce(draft.view().time(), {});
    return true;
  };
  TALLY_RETURN_IF_ERROR(
      Persist(pace, [&](int) { return AmendHead(context, set.board, id, correct); }));
  return !overtaken;
}

// Gives whether it found any.
absl::StatusOr<bool> DeleteSome(const Context& context, std::span<const Collection> collections) {
  std::vector<Write> writes;
  for (const Collection& collection : collections) {
    Moment moment;
    TALLY_ASSIGN_OR_RETURN(
        const std::vector<Document> documents,
        context.database.Run({.from = collection, .limit = kDeletesPerStep}, moment));
    for (const Document& document : documents)
      writes.push_back({.path = document.path, .remove = true});
    if (writes.size() >= kDeletesPerStep) break;
  }
  if (writes.empty()) return false;
  TALLY_RETURN_IF_ERROR(AsStatus(context.database.Commit(writes)));
  return true;
}

// A period's summary goes after its counters, since it is the only way to find them.
absl::Status ReclaimStep(const Context& context, const std::string& board, Generation generation) {
  const Layout& layout = context.layout;
  Moment moment;
  TALLY_ASSIGN_OR_RETURN(
      const std::vector<Document> periods,
      context.database.Run({.from = layout.Periods(board, generation), .limit = 1}, moment));
  const SetName set = {board, generation, periods.empty() ? "" : periods[0].path.steps.back().id};
  std::vector<Collection> collections = {layout.Counters(set), layout.Shards(set)};
  if (periods.empty()) {
    for (const MarkKind kind : kGenerationMarks) {
      collections.push_back(layout.Marks(kind, board, generation));
    }
  }
  TALLY_ASSIGN_OR_RETURN(const bool found, DeleteSome(context, collections));
  if (found) return absl::OkStatus();
  if (!periods.empty()) {
    const Write summary = {.path = periods[0].path, .remove = true};
    return AsStatus(context.database.Commit({&summary, 1}));
  }
  return AsStatus(AmendHead(context, board, 0, [&](Draft& /*draft*/, Head& head) {
    return head.generations.erase(generation) > 0;
  }));
}

}  // namespace

absl::Status RecountSet(const Context& context, const SetName& set, const Pace& pace) {
  // Only Tally writes a calendar set.
  if (!set.period.empty()) return absl::OkStatus();
  SetCensus census;
  std::int64_t recounts = 0;
  for (int failures = 1;; ++failures) {
    TALLY_RETURN_IF_ERROR(BeginRecount(context, set, pace));
    Draft draft(context);
    Head& head = draft.LedgerOf(set.board).head;
    TALLY_RETURN_IF_ERROR(draft.Load());
    const GenerationState* state = LiveState(head, set.generation);
    if (state == nullptr) return absl::OkStatus();
    recounts = state->recounts;
    TALLY_ASSIGN_OR_RETURN(const SetLayout* layout, draft.LayoutOf(head.SetOf(set.generation)));
    TALLY_ASSIGN_OR_RETURN(const Summary booked, draft.SummaryOf(set));
    TALLY_ASSIGN_OR_RETURN(census, SumUp(context.database, *layout, draft.view().moment(), {}));
    const Posting difference = {.generation = set.generation,
                                .added = {WrapSubtract(census.summary.total, booked.total),
                                          census.summary.size - booked.size}};
    TALLY_ASSIGN_OR_RETURN(const bool done,
                           Correct(context, set, recounts, difference, census, pace));
    if (done) break;
    if (!pace(failures)) return Error(ErrorCode::kUnavailable, "other recounts keep coming first");
  }
  if (census.out_of_step.empty()) return absl::OkStatus();

  for (std::span<const std::string> keys = census.out_of_step; !keys.empty();) {
    const auto some = keys.first(std::min(keys.size(), kKeysPerCommit));
    TALLY_RETURN_IF_ERROR(
        Persist(pace, [&](int failures) { return RollUpSome(context, set, some, failures > 0); }));
    keys = keys.subspan(some.size());
    if (!keys.empty() && !pace(0)) return Error(ErrorCode::kUnavailable, "the server is stopping");
  }
  return Persist(pace, [&](int) {
    return AmendHead(context, set.board, 0, [&](Draft& /*draft*/, Head& head) {
      GenerationState* state = LiveState(head, set.generation);
      return state != nullptr && state->recounts == recounts + 1 &&
             std::exchange(state->owes_recount, false);
    });
  });
}

absl::StatusOr<std::optional<absl::Duration>> DoChore(const Context& context,
                                                      const std::string& board, const Pace& pace) {
  const absl::Duration between_steps = context.rest / 4;
  View view(context.database);
  view.Want(context.layout.HeadOf(board));
  TALLY_RETURN_IF_ERROR(view.Fetch());
  TALLY_ASSIGN_OR_RETURN(const Head head, DecodeHead(view.Find(context.layout.HeadOf(board))));
  for (const auto& [generation, state] : head.generations) {
    if (!state.owes_recount) continue;
    TALLY_RETURN_IF_ERROR(RecountSet(context, head.SetOf(generation), pace));
    return between_steps;
  }
  std::optional<absl::Duration> wait;
  for (const auto& [generation, state] : head.generations) {
    if (!state.retired) continue;
    const absl::Duration kept = state.kept_until.value_or(view.time()) - view.time();
    if (kept <= absl::ZeroDuration()) {
      TALLY_RETURN_IF_ERROR(ReclaimStep(context, board, generation));
      return between_steps;
    }
    wait = std::min(kept, wait.value_or(kept));
  }
  return wait;
}

}  // namespace tally::google
