#include "core/planner.h"

#include "core/rules.h"

namespace tally {
namespace {

template <typename Kind>
absl::Status ApplyAny(Step& step, const Kind& action) {
  if constexpr (requires { Apply(step, action); }) {
    return Apply(step, action);
  } else {
    return absl::OkStatus();  // All its work is the gate's, or a query's.
  }
}

}  // namespace

void Planner::Start(std::span<Request* const> requests, Part part) {
  work_.clear();
  indexes_.clear();
  for (Request* request : requests) {
    for (std::uint32_t i = 0; i < request->operations.size(); ++i) {
      const bool is_query = StageOf(request->operations[i]) == Stage::kQuery;
      if (is_query == (part == Part::kQueries) && request->results[i].status.ok()) {
        indexes_.push_back(i);
      }
    }
    work_.push_back({request, indexes_.size()});
  }
}

void Planner::Pass(Workspace& workspace, const Facts& facts) {
  workspace.Rewind();
  std::size_t begin = 0;
  for (const Work& work : work_) {
    Plan(workspace, facts, *work.request, std::span(indexes_).subspan(begin, work.end - begin));
    begin = work.end;
  }
}

void Planner::Plan(Workspace& workspace, const Facts& facts, Request& request,
                   std::span<const std::uint32_t> indexes) {
  if (indexes.empty()) return;
  const Workspace::Savepoint before_request = workspace.Save();
  request.failed_operation.reset();
  // Even an atomic request goes on past a failure, so that one look-up serves all of it.
  for (const std::uint32_t index : indexes) {
    const Operation& operation = request.operations[index];
    Result& result = request.results[index];
    result = {};
    const Workspace::Savepoint before_operation = workspace.Save();
    Step step(workspace, facts, request, operation.board, result);
    result.status =
        std::visit([&](const auto& action) { return ApplyAny(step, action); }, operation.action);
    if (result.status.ok()) continue;
    workspace.RollBack(before_operation);
    if (request.atomic && !request.failed_operation) request.failed_operation = index;
  }
  if (!request.failed_operation) return;
  workspace.RollBack(before_request);
  const absl::Status cause = request.results[*request.failed_operation].status;
  for (const std::uint32_t index : indexes) request.results[index].status = cause;
}

void Planner::Fail(const absl::Status& status) {
  std::size_t next = 0;
  for (const Work& work : work_) {
    work.request->failed_operation.reset();
    for (; next < work.end; ++next) work.request->results[indexes_[next]].status = status;
  }
}

}  // namespace tally
