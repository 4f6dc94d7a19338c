// Correcting a board: setting, deleting and merging keys, erasing users, and the jobs these leave.
#include <algorithm>

#include "core/gifts.h"
#include "core/key.h"
#include "core/rules.h"

namespace tally {
namespace {

constexpr std::size_t kMaxJobs = 100;

absl::Status AddJob(Step& step, Job::Kind kind, std::string_view key, std::string_view subject) {
  if (!step.board().features.gifts) return absl::OkStatus();
  if (step.board().jobs.size() >= kMaxJobs) {
    return Error(ErrorCode::kUnavailable,
                 "board {} has {} merges and erasures under way; try again shortly",
                 step.board_name, kMaxJobs);
  }
  const Job job{step.facts.random(), kind, std::string(key), std::string(subject)};
  step.EditBoard([&](Board& board) { board.jobs.push_back(job); });
  return absl::OkStatus();
}

absl::Status SetTitle(Step& step, std::string_view key, std::string_view title) {
  if (!title.empty()) {
    TALLY_RETURN_IF_ERROR(CheckText("title", title, kMaxTitleBytes));
    step.Enable(&Features::titles);
  }
  if (step.board().features.titles) {
    step.marks().Put(step.Open(MarkKind::kTitle, key),
                     title.empty() ? std::nullopt : std::optional(Mark{std::string(title)}));
  }
  return absl::OkStatus();
}

std::string TitleOf(Step& step, std::string_view key) {
  if (!step.board().features.titles) return {};
  const Mark* mark = step.marks().Get(step.Open(MarkKind::kTitle, key));
  return mark == nullptr ? "" : mark->value;
}

bool ConditionsHold(const SetCount& set, bool exists, Count count) {
  if (!exists) return !set.only_existing;
  return !set.only_new && (!set.only_greater || *set.count > count) &&
         (!set.only_less || *set.count < count);
}

std::vector<SetId> EverySet(Step& step) {
  std::vector<SetId> sets = step.workspace.EveryPeriodSet(step.board_id);
  sets.push_back(step.workspace.AllTimeSet(step.board_id));
  return sets;
}

absl::Status MoveCounts(Step& step, std::string_view from, std::string_view into) {
  CounterTable& counters = step.counters();
  for (const SetId set : EverySet(step)) {
    const CounterId source = counters.Open(set, from);
    const CounterId destination = counters.Open(set, into);
    if (!counters.exists(source)) continue;
    const Count count = counters.count(source);
    if (count < 0) step.Enable(&Features::lowered);
    TALLY_RETURN_IF_ERROR(counters.Remove(source));
    TALLY_RETURN_IF_ERROR(counters.Add(destination, count));
  }
  return absl::OkStatus();
}

absl::Status EraseGift(Step& step, const MarkName& name, bool withdraw) {
  if (withdraw) {
    const Target target = step.Follow(name.key);
    HeldGift held = FindGift(step, target, name.subject);
    TALLY_RETURN_IF_ERROR(TakeBack(step, target.key, held.gift, held.gift.given).status());
    StoreGift(step, held);
  }
  step.marks().Put(step.marks().Open(name), std::nullopt);
  return absl::OkStatus();
}

void DropIfDisowned(Step& step, const MarkName& name) {
  const std::int64_t generation = step.StateOf(name.key).generation;
  const MarkId id = step.marks().Open(name);
  const Mark* mark = step.marks().Get(id);
  if (mark != nullptr && DecodeGift(mark->value).key_generation != generation) {
    step.marks().Put(id, std::nullopt);
  }
}

const Job* FindJob(const Step& step, std::uint64_t id) {
  if (!step.RequireBoard().ok()) return nullptr;
  const auto job = std::ranges::find(step.board().jobs, id, &Job::id);
  return job == step.board().jobs.end() ? nullptr : &*job;
}

}  // namespace

absl::Status Apply(Step& step, const SetCount& set) {
  if (!set.count && !set.title) return Error(ErrorCode::kInvalid, "set needs a count or a title");
  TALLY_RETURN_IF_ERROR(set.only_existing ? step.RequireBoard() : step.EnsureBoard());
  TALLY_ASSIGN_OR_RETURN(const Target target, step.Resolve(set.key));
  CounterTable& counters = step.counters();
  const CounterId counter = step.AllTime(target.key);
  const Count before = counters.count(counter);
  Result& result = step.result;
  result.key = target.key;
  result.existed = counters.exists(counter);

  // Said before any refusal, so that the first pass already claims what the last may need.
  if (set.if_count || (set.count && !set.add)) step.workspace.HoldExclusively(step.board_id);
  if (set.if_count && *set.if_count != before) {
    return Error(ErrorCode::kCountChanged, "the count of {} is {}, not {}", Quote(target.key),
                 before, *set.if_count);
  }
  if (set.count && ConditionsHold(set, result.existed, before)) {
    TALLY_RETURN_IF_ERROR(set.add ? counters.Add(counter, *set.count)
                                  : counters.Assign(counter, *set.count));
  }
  result.count = counters.count(counter);
  result.changed = result.count != before || counters.exists(counter) != result.existed;
  if (result.count < before && step.board().features.gifts) step.Enable(&Features::lowered);
  return set.title ? SetTitle(step, target.key, *set.title) : absl::OkStatus();
}

absl::Status Apply(Step& step, const DeleteKey& deletion) {
  TALLY_RETURN_IF_ERROR(step.RequireBoard());
  TALLY_ASSIGN_OR_RETURN(const std::string_view key, step.Normalize(deletion.key));
  step.workspace.HoldExclusively(step.board_id);
  if (std::ranges::any_of(step.board().jobs, [&](const Job& job) {
        return job.kind == Job::Kind::kMerge && job.key == key;
      })) {
    return Error(ErrorCode::kUnavailable, "{} is still being merged; try again shortly",
                 Quote(key));
  }
  step.result.key = key;
  step.result.existed = step.counters().exists(step.AllTime(key));
  for (const SetId set : EverySet(step)) {
    TALLY_RETURN_IF_ERROR(step.counters().Remove(step.counters().Open(set, key)));
  }
  TALLY_RETURN_IF_ERROR(SetTitle(step, key, ""));

  const KeyState state = step.StateOf(key);
  if (!state.alias.empty() || (step.result.existed && step.board().features.gifts)) {
    step.SetState(key, {.generation = state.generation + 1});
    // The gifts already read as absent. The job only frees their room, so it can be done without.
    AddJob(step, Job::Kind::kDelete, key, {}).IgnoreError();
  }
  return absl::OkStatus();
}

absl::Status Apply(Step& step, const Merge& merge) {
  TALLY_RETURN_IF_ERROR(step.EnsureBoard());
  TALLY_ASSIGN_OR_RETURN(const std::string_view from, step.Normalize(merge.from));
  TALLY_ASSIGN_OR_RETURN(const Target into, step.Resolve(merge.into));
  const Target source = step.Follow(from);
  if (source.key != into.key) {
    if (source.key != from) {
      return Error(ErrorCode::kInvalid,
                   "{} is already an alias of {}; merge that key, or delete the alias first",
                   Quote(from), Quote(source.key));
    }
    step.SetState(from, {source.generation, std::string(into.key), into.generation});
    TALLY_RETURN_IF_ERROR(MoveCounts(step, from, into.key));
    const std::string title = TitleOf(step, from);
    if (TitleOf(step, into.key).empty()) TALLY_RETURN_IF_ERROR(SetTitle(step, into.key, title));
    TALLY_RETURN_IF_ERROR(SetTitle(step, from, ""));
    TALLY_RETURN_IF_ERROR(AddJob(step, Job::Kind::kMerge, from, {}));
  }
  step.result.key = into.key;
  step.result.count = step.counters().count(step.AllTime(into.key));
  return absl::OkStatus();
}

absl::Status Apply(Step& step, const EraseUser& erase) {
  TALLY_RETURN_IF_ERROR(step.RequireBoard());
  TALLY_ASSIGN_OR_RETURN(const std::string_view subject, step.SubjectOf(erase.user));
  return AddJob(step, erase.keep_counts ? Job::Kind::kForget : Job::Kind::kWithdraw, {}, subject);
}

absl::Status Apply(Step& step, const SettleGift& settle) {
  const Job* job = FindJob(step, settle.job);
  if (job == nullptr) return absl::OkStatus();  // Another server has finished it.
  const MarkName& name = *settle.gift;
  switch (job->kind) {
    case Job::Kind::kMerge:
      return MoveGift(step, name.key, name.subject);
    case Job::Kind::kDelete:
      DropIfDisowned(step, name);
      return absl::OkStatus();
    case Job::Kind::kWithdraw:
    case Job::Kind::kForget:
      return EraseGift(step, name, job->kind == Job::Kind::kWithdraw);
  }
  return absl::OkStatus();
}

absl::Status Apply(Step& step, const FinishJob& finish) {
  if (FindJob(step, finish.job) == nullptr) return absl::OkStatus();
  step.EditBoard([&](Board& board) {
    std::erase_if(board.jobs, [&](const Job& job) { return job.id == finish.job; });
  });
  return absl::OkStatus();
}

}  // namespace tally
