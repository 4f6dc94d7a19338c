#include "core/counter_table.h"

#include <algorithm>

#include "core/key.h"

namespace tally {
namespace {

__extension__ using Wide = __int128;

// Below these, a thousand servers could each add at once without overflow.
bool Commutes(Count before, Count after) {
  constexpr Count kLargestCount = Count{1} << 62;
  constexpr Count kLargestAddition = Count{1} << 52;
  const auto within = [](Wide value, Count limit) { return value > -limit && value < limit; };
  return within(before, kLargestCount) && within(Wide{after} - before, kLargestAddition);
}

}  // namespace

SetId CounterTable::Open(SetName name) {
  const auto [entry, added] = set_ids_.try_emplace({name.board, name.generation, name.period},
                                                   static_cast<SetId>(sets_.size()));
  if (added) {
    set_plans_.push_back({.is_period = !name.period.empty()});
    sets_.push_back(std::move(name));
  } else {
    sets_[entry->second].placement = std::move(name.placement);
  }
  return entry->second;
}

CounterId CounterTable::Open(SetId set, std::string_view key) {
  if (opened_next_ < opened_.size()) {
    const CounterRead& guess = stored_[opened_[opened_next_]];
    if (guess.set == set && guess.key == key) return opened_[opened_next_++];
    opened_.resize(opened_next_);
  }
  const CounterId id = *counter_ids_.lazy_emplace(Address{set, key}, [&](const auto& construct) {
    construct(static_cast<CounterId>(stored_.size()));
    CounterRead& read = stored_.emplace_back();
    read.set = set;
    read.key = key;
    planned_.emplace_back();
  });
  opened_.push_back(id);
  ++opened_next_;
  return id;
}

CounterTable::SetPlan& CounterTable::PlanOf(SetId set) {
  SetPlan& plan = set_plans_[set];
  if (plan.read == kUnread) {
    plan.read = static_cast<std::uint32_t>(summaries_.size());
    summaries_.push_back({.set = set});
  }
  return plan;
}

Summary CounterTable::SummaryOf(SetId set) { return PlanOf(set).summary; }

void CounterTable::Touch(SetId set) { PlanOf(set).touched = true; }

absl::Status CounterTable::Add(CounterId counter, Count delta) {
  const Planned& before = planned_[counter];
  const std::optional<Count> sum = CheckedAdd(before.count, delta);
  if (!sum) {
    return Error(ErrorCode::kOverflow, "adding {} to {}, at {}, would overflow a 64-bit count",
                 delta, Quote(stored_[counter].key), before.count);
  }
  return Change(counter, {.count = *sum, .exists = true, .assigned = before.assigned},
                Overflow::kRefuse);
}

absl::Status CounterTable::Assign(CounterId counter, Count count) {
  return Change(counter, {.count = count, .exists = true, .assigned = true}, Overflow::kRefuse);
}

absl::Status CounterTable::Put(CounterId counter, Count count) {
  return Change(counter, {.count = count, .exists = true, .assigned = true}, Overflow::kWrap);
}

absl::Status CounterTable::Remove(CounterId counter) {
  if (!exists(counter)) return absl::OkStatus();
  return Change(counter, {.assigned = true}, Overflow::kRefuse);
}

absl::Status CounterTable::Change(CounterId counter, Planned after, Overflow overflow) {
  const CounterRead& stored = stored_[counter];
  if (!stored.refusal.ok()) return stored.refusal;
  SetPlan& set = PlanOf(stored.set);
  const Wide total = Wide{set.summary.total} - planned_[counter].count + after.count;
  if (overflow == Overflow::kRefuse && total != static_cast<Count>(total)) {
    return Error(ErrorCode::kOverflow, "making {} {} would overflow the 64-bit total of board {}",
                 Quote(stored.key), after.count, sets_[stored.set].board);
  }
  if (set.is_period && after.count == 0) after.exists = false;
  history_.push_back({counter, planned_[counter]});
  Move(counter, after);
  set.exclusive = set.exclusive || after.assigned || !Commutes(stored.count, after.count) ||
                  !Commutes(summaries_[set.read].summary.total, set.summary.total);
  return absl::OkStatus();
}

void CounterTable::Move(CounterId counter, Planned after) {
  Planned& planned = planned_[counter];
  Summary& summary = set_plans_[stored_[counter].set].summary;
  summary.total = static_cast<Count>(Wide{summary.total} - planned.count + after.count);
  summary.size += static_cast<int>(after.exists) - static_cast<int>(planned.exists);
  planned = after;
}

void CounterTable::RollBack(std::size_t savepoint) {
  for (; history_.size() > savepoint; history_.pop_back()) {
    Move(history_.back().counter, history_.back().before);
  }
}

void CounterTable::Rewind() {
  history_.clear();
  opened_next_ = 0;
  for (std::size_t i = 0; i < stored_.size(); ++i) {
    planned_[i] = {.count = stored_[i].count, .exists = stored_[i].exists};
  }
  for (const SummaryRead& read : summaries_) {
    SetPlan& plan = set_plans_[read.set];
    plan = {.summary = read.summary, .read = plan.read, .is_period = plan.is_period};
  }
}

void CounterTable::Clear(std::size_t expected_sets, std::size_t expected_counters) {
  sets_.clear();
  set_plans_.clear();
  set_ids_.clear();
  set_ids_.reserve(expected_sets);
  summaries_.clear();
  stored_.clear();
  planned_.clear();
  counter_ids_.clear();
  counter_ids_.reserve(expected_counters);
  opened_.clear();
  history_.clear();
  summaries_asked_ = counters_asked_ = opened_next_ = 0;
}

void CounterTable::Ask(Lookup& lookup) {
  lookup.sets = sets_;
  lookup.counters = std::span(stored_).subspan(std::exchange(counters_asked_, stored_.size()));
  lookup.summaries =
      std::span(summaries_).subspan(std::exchange(summaries_asked_, summaries_.size()));
}

bool CounterTable::complete() const {
  return counters_asked_ == stored_.size() && summaries_asked_ == summaries_.size();
}

void CounterTable::AddChangesTo(Batch& batch) const {
  enum class Fate : std::uint8_t { kUnchanged, kChanged, kRetired };
  std::vector<Fate> fates(sets_.size(), Fate::kUnchanged);
  for (const Retirement& retired : batch.retirements) {
    for (std::size_t set = 0; set < sets_.size(); ++set) {
      if (sets_[set].generation == retired.generation && sets_[set].board == retired.board) {
        fates[set] = Fate::kRetired;
      }
    }
  }

  batch.sets = sets_;
  batch.counters.reserve(stored_.size());
  for (std::size_t i = 0; i < stored_.size(); ++i) {
    const CounterRead& before = stored_[i];
    const Planned& after = planned_[i];
    const bool same = before.count == after.count && before.exists == after.exists;
    if (fates[before.set] == Fate::kRetired || (same && !(after.assigned && after.exists)))
      continue;
    auto kind = CounterChange::Kind::kAdd;
    if (after.assigned || !CheckedSubtract(after.count, before.count)) {
      kind = after.exists ? CounterChange::Kind::kAssign : CounterChange::Kind::kRemove;
    }
    batch.counters.push_back(
        {before.set, kind, before.exists, before.key, before.count, after.count, before.hint});
    fates[before.set] = Fate::kChanged;
  }
  for (const SummaryRead& read : summaries_) {
    const SetPlan& plan = set_plans_[read.set];
    if (fates[read.set] == Fate::kChanged || (plan.touched && fates[read.set] != Fate::kRetired)) {
      batch.summaries.push_back({read.set, read.summary, plan.summary});
    }
  }
}

}  // namespace tally
