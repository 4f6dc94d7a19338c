#include "store/google_testing/plan.h"

#include <algorithm>

namespace tally::google {

Plan::Plan(const Context& context, Writer& writer, std::vector<Step> steps,
           std::vector<MarkName> toggles)
    : steps_(std::move(steps)), toggles_(std::move(toggles)) {
  std::map<std::string, bool> boards;
  for (const Step& step : steps_) boards[step.set.board] |= step.kind != CounterChange::Kind::kAdd;
  for (const MarkName& name : toggles_) boards.try_emplace(name.board);
  std::vector<Claim> claims;
  claims.reserve(boards.size());
  for (const auto& [board, exclusive] : boards) claims.push_back({board, exclusive});
  transaction_.emplace(context, writer, claims);
}

absl::Status Plan::Read() {
  std::vector<CounterRead> counters;
  std::vector<SummaryRead> summaries;
  std::vector<MarkRead> marks;
  for (const Step& step : steps_) {
    const auto known = std::ranges::find_if(sets_, [&](const SetName& set) {
      return set.board == step.set.board && set.period == step.set.period;
    });
    const auto index = static_cast<std::uint32_t>(known - sets_.begin());
    if (known == sets_.end()) {
      sets_.push_back(step.set);
      summaries.push_back({.set = index});
    }
    counters.push_back({.set = index, .key = step.key});
  }
  marks.reserve(toggles_.size());
  for (const MarkName& name : toggles_) marks.push_back({.name = name});
  TALLY_RETURN_IF_ERROR(transaction_->Read({sets_, counters, summaries, marks}));

  batch_.sets = sets_;
  for (const SummaryRead& read : summaries) {
    batch_.summaries.push_back({read.set, read.summary, read.summary});
  }
  for (std::size_t i = 0; i < steps_.size(); ++i) {
    const CounterRead& read = counters[i];
    const CounterChange::Kind kind = steps_[i].kind;
    const Count after =
        kind == CounterChange::Kind::kRemove
            ? 0
            : steps_[i].amount + (kind == CounterChange::Kind::kAdd ? read.count : 0);
    batch_.counters.push_back({read.set, kind, read.exists, read.key, read.count, after});
    batch_.summaries[read.set].after.total += after - read.count;
  }
  for (const MarkRead& read : marks) {
    batch_.marks.push_back({read.name, read.mark ? std::nullopt : std::optional(Mark{"given"})});
  }
  return absl::OkStatus();
}

}  // namespace tally::google
