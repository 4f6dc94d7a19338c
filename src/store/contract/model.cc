#include "store/contract/model.h"

#include <algorithm>

namespace tally {

void PrintTo(const Entry& entry, std::ostream* out) {
  *out << entry.key.substr(0, 40) << '=' << entry.count;
}

void PrintTo(const Summary& summary, std::ostream* out) {
  *out << "total " << summary.total << " of " << summary.size << " counters";
}

void PrintTo(const MarkName& name, std::ostream* out) {
  *out << static_cast<char>(name.kind) << '|' << name.board << '|' << name.generation << '|'
       << name.key.substr(0, 40) << '|' << name.subject;
}

void PrintTo(const Mark& mark, std::ostream* out) {
  *out << mark.value.substr(0, 40) << " (" << mark.value.size() << " bytes, expires "
       << mark.expires_at << ')';
}

namespace contract {

SetId IdOf(const SetName& set) { return {set.board, set.generation, set.period}; }

Count WrappingSum(std::initializer_list<Count> terms) {
  std::uint64_t sum = 0;
  for (const Count term : terms) sum += static_cast<std::uint64_t>(term);
  return static_cast<Count>(sum);
}

std::optional<Count> CountAfter(const CounterEdit& edit, Count before) {
  if (edit.kind == CounterChange::Kind::kRemove) return std::nullopt;
  const Count after = edit.kind == CounterChange::Kind::kAdd ? before + edit.amount : edit.amount;
  if (after == 0 && !edit.set.period.empty()) return std::nullopt;
  return after;
}

void Model::Apply(const Edit& edit) {
  for (const CounterEdit& counter : edit.counters) {
    keys_used[IdOf(counter.set)].insert(counter.key);
    Counts& counts = sets[IdOf(counter.set)];
    if (const std::optional<Count> after = CountAfter(counter, counts[counter.key])) {
      counts[counter.key] = *after;
    } else {
      counts.erase(counter.key);
    }
  }
  for (const MarkChange& change : edit.marks) {
    marks_used.insert(change.name);
    marks.erase(change.name);
    if (change.mark) marks.emplace(change.name, *change.mark);
  }
  for (const Retirement& retired : edit.retirements) {
    const auto owns = [&](const MarkName& name) {
      return name.board == retired.board && name.generation == retired.generation;
    };
    std::erase_if(sets, [&](const auto& set) {
      return owns({.board = std::get<0>(set.first), .generation = std::get<1>(set.first)});
    });
    std::erase_if(marks, [&](const auto& mark) { return owns(mark.first); });
    std::erase_if(marks_used, owns);
  }
}

Summary Model::SummaryOf(const SetName& set) {
  Summary summary;
  for (const auto& [key, count] : sets[IdOf(set)]) {
    summary = {.total = WrappingSum({summary.total, count}), .size = summary.size + 1};
  }
  return summary;
}

std::vector<Entry> Model::RankingOf(const SetName& set) {
  std::vector<Entry> ranking;
  for (const auto& [key, count] : sets[IdOf(set)]) ranking.push_back({key, count});
  std::ranges::sort(ranking, [](const Entry& a, const Entry& b) {
    return std::tie(a.count, a.key) > std::tie(b.count, b.key);
  });
  return ranking;
}

}  // namespace contract
}  // namespace tally
