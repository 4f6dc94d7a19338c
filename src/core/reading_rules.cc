#include "core/gifts.h"
#include "core/key.h"
#include "core/rules.h"
#include "core/shortcut.h"

namespace tally {
namespace {

constexpr int kDefaultHistoryDays = 30;
constexpr int kMaxHistoryDays = 1100;
constexpr int kMaxPublicHistoryDays = 366;

// A key's count, or without one the total, over the sets of a span.
absl::Status ReadSpan(Step& step, const Span& span, OptionalText key, Result& result) {
  CounterTable& counters = step.counters();
  for (int back = 0; back < span.days; ++back) {
    const SetId set = span.unit == Window::Unit::kAllTime
                          ? step.workspace.AllTimeSet(step.board_id)
                          : step.workspace.PeriodSet(step.board_id, span.unit, span.last - back);
    Count count = 0;
    if (key) {
      const CounterId counter = counters.Open(set, *key);
      const absl::Status& refusal = counters.refusal(counter);
      if (!refusal.ok() && CodeOf(refusal) != ErrorCode::kNotFound) return refusal;
      count = counters.count(counter);
      result.existed = result.existed || counters.exists(counter);
    } else {
      const Summary summary = counters.SummaryOf(set);
      count = summary.total;
      result.existed = result.existed || summary.size > 0;
      result.position = span.days == 1 ? summary.size : 0;
    }
    const std::optional<Count> sum = CheckedAdd(result.count, count);
    if (!sum) return Error(ErrorCode::kOverflow, "the sum over this window overflows 64 bits");
    result.count = *sum;
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status Apply(Step& step, const ReadCount& read) {
  TALLY_RETURN_IF_ERROR(step.RequireBoard());
  if (IsPlain(read) && step.is_plain()) {
    TALLY_ASSIGN_OR_RETURN(step.result.key, step.Normalize(read.key));
    step.shortcut = step.AllTime(step.result.key);
    return ApplyPlain(read, step.counters(), *step.shortcut, step.result);
  }
  TALLY_ASSIGN_OR_RETURN(const Span span, SpanOf(step.settings(), read.window, step.facts.now));
  TALLY_ASSIGN_OR_RETURN(const Target target, step.Resolve(read.key));
  step.result.key = target.key;
  if (read.user || step.is_public()) {
    TALLY_ASSIGN_OR_RETURN(const std::string_view subject, step.SubjectOf(read.user));
    if (!subject.empty()) {
      const Count given = FindGift(step, target, subject).gift.given;
      // Its absence tells a page that this board has no use for a user.
      if (given != 0 || step.settings().user_limit || !step.is_public()) step.result.mine = given;
    }
  }
  return ReadSpan(step, span, target.key, step.result);
}

absl::Status Apply(Step& step, const ReadTotal& read) {
  TALLY_RETURN_IF_ERROR(step.RequireBoard());
  TALLY_ASSIGN_OR_RETURN(const Span span, SpanOf(step.settings(), read.window, step.facts.now));
  return ReadSpan(step, span, std::nullopt, step.result);
}

absl::Status Apply(Step& step, const ReadHistory& read) {
  TALLY_RETURN_IF_ERROR(step.RequireBoard());
  TALLY_ASSIGN_OR_RETURN(const Span last,
                         SpanOf(step.settings(), {{Window::Unit::kDay}, read.to}, step.facts.now));
  const absl::CivilDay first = read.from.value_or(last.last - (kDefaultHistoryDays - 1));
  if (first > last.last) return Error(ErrorCode::kInvalid, "from must not be after to");
  const int most = step.is_public() ? kMaxPublicHistoryDays : kMaxHistoryDays;
  if (last.last - first >= most) {
    return Error(ErrorCode::kInvalid, "from and to span {} days; the limit is {}",
                 last.last - first + 1, most);
  }
  OptionalText key;
  if (read.key) {
    TALLY_ASSIGN_OR_RETURN(const Target target, step.Resolve(*read.key));
    key = step.result.key = target.key;
  }
  History history;
  for (absl::CivilDay day = first; day <= last.last; ++day) {
    Result one;
    TALLY_RETURN_IF_ERROR(ReadSpan(step, {Window::Unit::kDay, day}, key, one));
    history.push_back({day, one.count});
    step.result.existed = step.result.existed || one.existed;
  }
  step.result.detail = std::make_unique<Detail>(std::move(history));
  return absl::OkStatus();
}

absl::Status Apply(Step& step, const Rank& rank) {
  if (rank.window.window.unit == Window::Unit::kRolling) {
    return Error(ErrorCode::kInvalid,
                 "a rolling window offers counts and the top 100, but no rank; use window=week or "
                 "another calendar window");
  }
  TALLY_RETURN_IF_ERROR(step.RequireBoard());
  TALLY_ASSIGN_OR_RETURN(const Span span, SpanOf(step.settings(), rank.window, step.facts.now));
  TALLY_ASSIGN_OR_RETURN(const Target target, step.Resolve(rank.key));
  step.result.key = target.key;
  return ReadSpan(step, span, target.key, step.result);
}

absl::Status Apply(Step& step, const Range& /*range*/) { return step.RequireBoard(); }

absl::Status Apply(Step& step, const IndexOf& index) {
  TALLY_RETURN_IF_ERROR(step.RequireBoard());
  TALLY_ASSIGN_OR_RETURN(const Target target, step.Resolve(index.key));
  step.result.key = target.key;
  return absl::OkStatus();
}

}  // namespace tally
