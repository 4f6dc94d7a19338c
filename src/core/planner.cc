#include "core/planner.h"

#include "core/rules.h"
#include "core/shortcut.h"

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

// Applies all of these operations, or none. Gives the shortcut of the last.
std::optional<CounterId> PlanTogether(Workspace& workspace, const Facts& facts, Request& request,
                                      std::span<const std::uint32_t> indexes) {
  const Workspace::Savepoint savepoint = workspace.Save();
  std::optional<std::size_t> failed;
  std::optional<CounterId> shortcut;
  // It goes on past a failure, which may rest on a guess, so that one look-up serves them all.
  for (const std::uint32_t index : indexes) {
    const Operation& operation = request.operations[index];
    Result& result = request.results[index];
    result = {};
    Step step(workspace, facts, request, operation.board, result);
    result.status =
        std::visit([&](const auto& action) { return ApplyAny(step, action); }, operation.action);
    if (!result.status.ok() && !failed) failed = index;
    shortcut = step.shortcut;
  }
  if (request.atomic) request.failed_operation = failed;
  if (!failed) return shortcut;
  workspace.RollBack(savepoint);
  const absl::Status cause = request.results[*failed].status;
  for (const std::uint32_t index : indexes) request.results[index].status = cause;
  return std::nullopt;
}

}  // namespace

void Planner::Start(std::span<Request* const> requests, Part part) {
  work_.clear();
  indexes_.clear();
  for (Request* request : requests) {
    for (std::uint32_t i = 0; i < request->operations.size(); ++i) {
      if (PartOf(request->operations[i]) == part && request->results[i].status.ok()) {
        indexes_.push_back(i);
      }
    }
    work_.push_back({request, indexes_.size()});
  }
}

template <typename Kind>
bool Planner::TakeShortcut(CounterTable& counters, Request& request, std::size_t first,
                           std::size_t place) {
  const Operation& operation = request.operations[indexes_[place]];
  const Kind* const action = std::get_if<Kind>(&operation.action);
  if (action == nullptr) return false;
  Result& result = request.results[indexes_[place]];
  if (!shortcuts_[place]) {
    if (place == first || !shortcuts_[place - 1] || !IsPlain(*action)) return false;
    const Operation& previous = request.operations[indexes_[place - 1]];
    const Kind* const same = std::get_if<Kind>(&previous.action);
    if (same == nullptr || same->key != action->key || previous.board != operation.board) {
      return false;
    }
    shortcuts_[place] = shortcuts_[place - 1];
    result = {.key = request.results[indexes_[place - 1]].key};
  }
  result.status = ApplyPlain(*action, counters, *shortcuts_[place], result);
  return true;
}

void Planner::Pass(Workspace& workspace, const Facts& facts) {
  workspace.Rewind();
  if (workspace.first_pass()) shortcuts_.assign(indexes_.size(), std::nullopt);
  std::size_t begin = 0;
  for (const auto& [request, last] : work_) {
    for (const std::size_t first = begin; begin < last;) {
      std::size_t end = request->atomic ? last : begin + 1;
      while (end < last && request->operations[indexes_[end]].with_previous) ++end;
      const bool alone = end == begin + 1 && !request->atomic;
      if (!alone || workspace.replaced_a_board() ||
          !(TakeShortcut<Increment>(workspace.counters(), *request, first, begin) ||
            TakeShortcut<ReadCount>(workspace.counters(), *request, first, begin))) {
        const std::optional<CounterId> shortcut = PlanTogether(
            workspace, facts, *request, std::span(indexes_).subspan(begin, end - begin));
        shortcuts_[begin] = alone && !workspace.replaced_a_board() ? shortcut : std::nullopt;
      }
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
