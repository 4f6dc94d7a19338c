#include "store/google/caretaker.h"

#include <absl/time/clock.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <utility>

#include "core/key.h"
#include "store/google/marks.h"
#include "store/google/roll_up.h"

namespace tally::google {
namespace {

constexpr absl::Duration kRecoveryInterval = absl::Minutes(1);
constexpr absl::Duration kTasksRetryInterval = absl::Seconds(30);
constexpr absl::Duration kSweepDelay = absl::Minutes(1);
// Servers that tend one board then seldom wake together.
constexpr std::uint64_t kJitterSteps = 16;
constexpr int kMaxRecountFailures = 60;

std::string GroupOf(const Head& head) {
  for (const auto& [generation, state] : head.generations) {
    if (!state.retired && !state.placement.document.empty()) return state.placement.document;
  }
  return head.board;
}

bool IsContention(const absl::Status& failure) {
  return CodeOf(failure) == ErrorCode::kCountChanged;
}

}  // namespace

Caretaker::Caretaker(const Context& context, const RestClient& client, Turns& turns,
                     CloudTasks* tasks)
    : context_(context), client_(client), turns_(turns), tasks_(tasks) {
  roll_up_agenda_.Add("recovery", absl::ZeroDuration(), [this] { return Recover(); });
}

Caretaker::~Caretaker() {
  roll_up_agenda_.Stop();
  for (const auto& [name, group] : groups_) {
    const std::vector<std::string> boards(group.boards.begin(), group.boards.end());
    RollUp(context_, boards, {.at_once = true, .wary = group.failures > 0}).IgnoreError();
  }
  chore_agenda_.Stop();
}

void Caretaker::Tend(const Head& head) {
  if (head.has_chores()) DoChoresLater(head.board);
  if (tasks_ != nullptr && context_.environment.now() >= tasks_retry_) {
    const absl::Status scheduled = ScheduleTask(head.board, absl::ZeroDuration());
    if (scheduled.ok()) return;
    BackOffAfter(scheduled, 0);
    // Replies wait for the queue, so one that is down is not asked at every commit.
    tasks_retry_ = context_.environment.now() + kTasksRetryInterval;
  }
  RollUpLater(GroupOf(head), head.board, context_.rest);
}

std::optional<absl::Duration> Caretaker::Recover() {
  const Query busy = {.from = context_.layout.Heads(),
                      .filters = {{kBusyField, Filter::Is::kEqual, Value::Integer(1)}},
                      .limit = 100};
  Moment moment;
  const absl::Status status = context_.database.Walk(busy, moment, [&](const Document& document) {
    const absl::StatusOr<Head> head = DecodeHead(&document);
    if (head.ok()) RollUpLater(GroupOf(*head), head->board, absl::ZeroDuration());
    return true;
  });
  return status.ok() ? kRecoveryInterval : BackOffAfter(status, 8);
}

void Caretaker::RollUpLater(const std::string& group, const std::string& board,
                            absl::Duration delay) {
  const std::lock_guard lock(mutex_);
  groups_[group].boards.insert(board);
  roll_up_agenda_.Add("roll up " + group, delay, [this, group] { return RollUpGroup(group); });
}

std::optional<absl::Duration> Caretaker::RollUpGroup(const std::string& group) {
  Group taken;
  {
    const std::lock_guard lock(mutex_);
    if (auto node = groups_.extract(group)) taken = std::move(node.mapped());
  }
  const std::vector<std::string> boards(taken.boards.begin(), taken.boards.end());
  const auto remainders = [&] {
    const Turns::Turn turn(turns_, boards);
    return RollUp(context_, boards, {.wary = taken.failures > 1, .overtakes = turn.overtakes()});
  }();
  if (!remainders.ok()) {
    const absl::Duration pause = BackOffAfter(remainders.status(), taken.failures);
    const std::lock_guard lock(mutex_);
    groups_[group].boards.merge(taken.boards);
    groups_[group].failures = taken.failures + 1;
    return pause;
  }

  const absl::Duration jitter =
      context_.rest * static_cast<std::int64_t>(context_.environment.random() % kJitterSteps) / 160;
  for (std::size_t i = 0; i < boards.size(); ++i) {
    const Remainder& remainder = (*remainders)[i];
    roll_ups_ += remainder.rolled_up ? 1 : 0;
    if (remainder.chores) DoChoresLater(boards[i]);
    if (remainder.next_roll_up) RollUpLater(group, boards[i], *remainder.next_roll_up + jitter);
  }
  return std::nullopt;
}

void Caretaker::DoChoresLater(const std::string& board) {
  chore_agenda_.Add(board, absl::ZeroDuration(),
                    [this, board, failures = 0]() mutable -> std::optional<absl::Duration> {
                      const auto next = DoChore(context_, board, pace());
                      if (!next.ok()) {
                        // A recount is paid for again at each try.
                        return IsContention(next.status())
                                   ? BackOffAfter(next.status(), ++failures)
                                   : BackOffAfter(next.status(), 0) + kRecoveryInterval;
                      }
                      failures = 0;
                      return *next;
                    });
}

void Caretaker::SweepLater(const MarkName& expiring) {
  const std::string name = MarkPath(context_.layout, expiring).ToString();
  chore_agenda_.Add(name, kSweepDelay, [this, expiring]() -> std::optional<absl::Duration> {
    const absl::StatusOr<bool> found = SweepMarks(context_, expiring);
    return found.value_or(false) ? std::optional(context_.rest / 4) : std::nullopt;
  });
}

// Each rest has one task, which runs at its end and so covers every commit made during it.
absl::Status Caretaker::ScheduleTask(const std::string& board, absl::Duration delay) {
  const absl::Time now = context_.environment.now();
  const absl::Duration slot = std::max(context_.rest, absl::Milliseconds(10));
  const absl::Time time =
      absl::UnixEpoch() + absl::Floor(now + delay - absl::UnixEpoch(), slot) + slot;
  {
    const std::lock_guard lock(mutex_);
    std::erase_if(scheduled_, [&](const auto& task) { return task.second < now; });
    if (const auto known = scheduled_.find(board);
        known != scheduled_.end() && known->second == time) {
      return absl::OkStatus();
    }
  }
  TALLY_RETURN_IF_ERROR(tasks_->Schedule(board, time));
  const std::lock_guard lock(mutex_);
  scheduled_[board] = time;
  return absl::OkStatus();
}

absl::Status Caretaker::RunTask(std::string_view body) {
  const std::vector<std::string> boards = {std::string(body)};
  TALLY_RETURN_IF_ERROR(CheckBoardName(body));
  absl::StatusOr<std::vector<Remainder>> remainders;
  for (int failures = 0; !remainders.ok(); ++failures) {
    if (failures > 0 && (failures > 5 || !IsContention(remainders.status()) || !pace()(failures))) {
      return MakeError(ErrorCode::kUnavailable, MessageOf(remainders.status()));
    }
    const Turns::Turn turn(turns_, boards);
    // The tasks' times already keep roll-ups a rest apart.
    remainders = RollUp(context_, boards,
                        {.at_once = true, .wary = failures > 1, .overtakes = turn.overtakes()});
  }
  const Remainder& remainder = remainders->front();
  roll_ups_ += remainder.rolled_up ? 1 : 0;
  absl::StatusOr<std::optional<absl::Duration>> next = std::nullopt;
  if (remainder.chores) next = DoChore(context_, boards[0], pace());
  if (!next.ok()) return MakeError(ErrorCode::kUnavailable, MessageOf(next.status()));
  if (remainder.next_roll_up) next = absl::ZeroDuration();
  if (!*next) return absl::OkStatus();
  // Past the slot of this very task, whose name is spent, though the queue's clock be ahead.
  return ScheduleTask(boards[0], std::max(**next, context_.rest / 2));
}

Pace Caretaker::pace() const {
  return [this](int failures) {
    if (client_.stopped() || failures > kMaxRecountFailures) return false;
    absl::SleepFor(failures == 0
                       ? context_.rest / 2
                       : BackOff(failures, absl::Milliseconds(400), context_.environment));
    return true;
  };
}

absl::Duration Caretaker::BackOffAfter(const absl::Status& failure, int failures) {
  constexpr int kRoutineFailures = 40;
  const bool routine = IsContention(failure) && failures < kRoutineFailures;
  if (!routine && !client_.stopped()) {
    const std::lock_guard lock(mutex_);
    if (const absl::Time now = context_.environment.now(); now >= next_warning_) {
      next_warning_ = now + absl::Seconds(30);
      spdlog::warn("Rankings and totals may fall behind: {}", MessageOf(failure));
    }
  }
  return BackOff(failures, routine ? absl::Milliseconds(200) : absl::Seconds(5),
                 context_.environment);
}

}  // namespace tally::google
