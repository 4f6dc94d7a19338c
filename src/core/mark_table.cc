#include "core/mark_table.h"

#include <algorithm>
#include <utility>

#include "core/string_map.h"

namespace tally {

std::size_t MarkTable::ByAddress::operator()(const MarkAddress& address) const {
  return absl::HashOf(address.kind, AbslView(address.board), address.generation,
                      AbslView(address.key), AbslView(address.subject));
}

MarkId MarkTable::Open(const MarkAddress& address) {
  return *ids_.lazy_emplace(address, [&](const auto& construct) {
    construct(static_cast<MarkId>(stored_.size()));
    stored_.push_back({.name = {address.kind, std::string(address.board), address.generation,
                                std::string(address.key), std::string(address.subject)}});
    latest_.push_back(kUnwritten);
  });
}

const Mark* MarkTable::Get(MarkId mark) const {
  const std::optional<Mark>& value =
      latest_[mark] == kUnwritten ? stored_[mark].mark : writes_[latest_[mark]].value;
  return value ? &*value : nullptr;
}

void MarkTable::Put(MarkId mark, std::optional<Mark> value) {
  const auto index = static_cast<std::uint32_t>(writes_.size());
  writes_.push_back({mark, std::exchange(latest_[mark], index), std::move(value)});
}

void MarkTable::RollBack(std::size_t savepoint) {
  for (; writes_.size() > savepoint; writes_.pop_back()) {
    latest_[writes_.back().mark] = writes_.back().previous;
  }
}

void MarkTable::Clear() {
  // The next batch is likely to be like this one, and growing would hash every name again.
  ids_.clear();
  ids_.reserve(stored_.size());
  stored_.clear();
  latest_.clear();
  writes_.clear();
  asked_ = 0;
}

void MarkTable::Ask(Lookup& lookup) {
  lookup.marks = std::span(stored_).subspan(std::exchange(asked_, stored_.size()));
}

void MarkTable::AddChangesTo(Batch& batch) const {
  batch.marks.reserve(writes_.size());
  for (std::size_t mark = 0; mark < stored_.size(); ++mark) {
    if (latest_[mark] == kUnwritten) continue;
    const MarkRead& before = stored_[mark];
    const std::optional<Mark>& after = writes_[latest_[mark]].value;
    const bool retired = std::ranges::any_of(batch.retirements, [&](const Retirement& retirement) {
      return retirement.generation == before.name.generation &&
             retirement.board == before.name.board;
    });
    if (!retired && after != before.mark) batch.marks.push_back({before.name, after});
  }
}

}  // namespace tally
