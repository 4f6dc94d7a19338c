#include "core/planner.h"

#include "core/rules.h"

namespace tally {
namespace {

template <typename Kind>
absl::Status ApplyAny(Step& step, const Kind& action) {
  if constexpr (requires { Apply(step, action); }) {
    return Apply(step, action);
  } else {
    // The rest of its work is the gate's, or a query's.
    const bool needs_board = !step.board_name.empty() && !std::is_same_v<Kind, Authorize>;
    return needs_board ? step.RequireBoard() : absl::OkStatus();
  }
}

// Applies all of these operations, or none.
void PlanTogether(Workspace& workspace, const Facts& facts, Request& request,
                  std::span<const std::uint32_t> indexes) {
  const Workspace::Savepoint savepoint = workspace.Save();
  std::optional<std::size_t> failed;
  // It goes on past a failure, which may rest on a guess, so that one look-up serves them all.
  for (const std::uint32_t index : indexes) {
    const Operation& operation = request.operations[index];
    Result& result = request.results[index];
    result = {};
    Step step(workspace, facts, request, operation.board, result);
    result.status =
        std::visit([&](const auto& action) { return ApplyAny(step, action); }, operation.action);
    if (!result.status.ok() && !failed) failed = index;
  }
  if (request.atomic) request.failed_operation = failed;
  if (!failed) return;
  workspace.RollBack(savepoint);
  const absl::Status cause = request.results[*failed].status;
  for (const std::uint32_t index : indexes) request.results[index].status = cause;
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
  for (const auto& [request, last] : work_) {
    while (begin < last) {
      std::size_t end = request->atomic ? last : begin + 1;
      while (end < last && request->operations[indexes_[end]].with_previous) ++end;
      PlanTogether(workspace, facts, *request, std::span(indexes_).subspan(begin, end - begin));
      begin = end;
    }
  }
}

void Planner::Fail(const absl::Status& status) {
  std::size_t next = 0;
  for (const Work& work : work_) {
    work.request->failed_operation.reset();
    for (; next < work.end; ++next) work.request->results[indexes_[next]].status = status;
  }
}

}  // namespace tally
