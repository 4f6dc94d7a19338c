#include "engine/job_runner.h"

#include <spdlog/spdlog.h>

namespace tally {
namespace {

constexpr std::size_t kGiftsPerStep = 500;
constexpr absl::Duration kRestAfterFailure = absl::Seconds(10);

bool LeavesJob(const Operation& operation) {
  return std::holds_alternative<Merge>(operation.action) ||
         std::holds_alternative<EraseUser>(operation.action);
}

}  // namespace

JobRunner::JobRunner(Store& store, Catalog& catalog, const Environment& environment, Hooks hooks)
    : store_(store),
      catalog_(catalog),
      environment_(environment),
      hooks_(std::move(hooks)),
      thread_([this] { Work(); }) {}

JobRunner::~JobRunner() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_one();
  thread_.join();
}

void JobRunner::Notice(const Board& board) {
  if (board.jobs.empty()) return;
  const std::lock_guard lock(mutex_);
  if (stopping_ || environment_.now() < resting_until_) return;
  due_.try_emplace(board.name);
  changed_.notify_one();
}

bool JobRunner::Await(Request& request) {
  // Every protocol sends these two alone.
  if (request.operations.size() != 1 || !LeavesJob(request.operations.front()) ||
      !request.results.front().status.ok()) {
    return false;
  }
  const std::string_view name = request.operations.front().board;
  const absl::StatusOr<BoardPtr> board = catalog_.Resolve(name);
  if (board.ok() && (!*board || (*board)->jobs.empty())) return false;
  const std::lock_guard lock(mutex_);
  due_[std::string(name)].push_back(&request);
  changed_.notify_one();
  return true;
}

void JobRunner::Work() {
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [this] { return stopping_ || !due_.empty(); });
    if (due_.empty()) return;
    const auto turn = due_.extract(due_.begin());
    lock.unlock();
    const absl::Status status = RunJobsOf(turn.key());
    for (Request* request : turn.mapped()) Answer(*request, status);
    lock.lock();
    if (status.ok()) continue;
    spdlog::warn("a merge or erasure on board {} resumes at its next use: {}", turn.key(),
                 MessageOf(status));
    resting_until_ = environment_.now() + kRestAfterFailure;
    // The job's own requests have asked for another turn.
    std::erase_if(due_,
                  [&](const auto& due) { return due.first == turn.key() && due.second.empty(); });
  }
}

absl::Status JobRunner::RunJobsOf(std::string_view name) {
  TALLY_ASSIGN_OR_RETURN(const BoardPtr board, catalog_.Resolve(name));
  if (!board) return absl::OkStatus();
  for (const Job& job : board->jobs) TALLY_RETURN_IF_ERROR(RunJob(*board, job));
  return absl::OkStatus();
}

absl::Status JobRunner::RunJob(const Board& board, const Job& job) {
  MarkQuery query{MarkKind::kGift, board.name, board.generation, job.key,
                  job.subject,     "",         kGiftsPerStep};
  do {
    {
      const std::lock_guard lock(mutex_);
      if (stopping_) return Error(ErrorCode::kUnavailable, "the server is stopping");
    }
    TALLY_ASSIGN_OR_RETURN(MarkPage page, store_.ScanMarks(query));
    std::vector<Operation> steps;
    steps.reserve(page.marks.size());
    for (const StoredMark& gift : page.marks) {
      steps.push_back({board.name, SettleGift{job.id, &gift.name}});
    }
    if (!steps.empty()) TALLY_RETURN_IF_ERROR(Run(std::move(steps)));
    query.cursor = std::move(page.cursor);
  } while (!query.cursor.empty());
  return Run({{board.name, FinishJob{job.id}}});
}

absl::Status JobRunner::Run(std::vector<Operation> operations, Count* count) {
  Request request;
  request.caller.internal = true;
  request.atomic = true;
  request.operations = std::move(operations);
  hooks_.run(request);
  if (count != nullptr) *count = request.results.front().count;
  return request.results.front().status;
}

void JobRunner::Answer(Request& request, const absl::Status& status) {
  Result& result = request.results.front();
  absl::Status outcome = status;
  if (outcome.ok() && !result.key.empty()) {
    outcome =
        Run({{request.operations.front().board, ReadCount{.key = result.key}}}, &result.count);
  }
  if (!outcome.ok()) {
    result.status = Error(ErrorCode::kOutcomeUnknown,
                          "this is recorded but not finished ({}); send it again to wait for it",
                          MessageOf(outcome));
  }
  hooks_.answer(request);
}

}  // namespace tally
