#include "core/workspace.h"

#include <algorithm>
#include <utility>

namespace tally {

void Workspace::BoardSlot::Hold(BoardPtr board) {
  planned = std::move(board);
  all_time.reset();
  periods = {};
}

void Workspace::Start(const KnownBoards& boards, bool verify, std::size_t expected_counters) {
  known_ = &boards;
  verify_ = verify;
  passes_ = 0;
  counters_.Clear(boards.size(), expected_counters);
  marks_.Clear();
  digests_.Clear();
  boards_.clear();
  board_ids_.clear();
  board_ids_.reserve(boards.size());
  replaced_.clear();
  retirements_.clear();
  periods_.clear();
  periods_asked_ = 0;
}

void Workspace::Rewind() {
  ++passes_;
  counters_.Rewind();
  digests_.Rewind();
  RollBack({});
  for (BoardSlot& slot : boards_) slot.exclusive = false;
}

BoardId Workspace::OpenBoard(std::string_view name) {
  if (last_board_ < boards_.size() && boards_[last_board_].name == name) return last_board_;
  const auto [entry, added] = board_ids_.try_emplace(name, static_cast<BoardId>(boards_.size()));
  if (added) {
    const auto known = known_->find(name);
    boards_.push_back({.name = name, .planned = known == known_->end() ? nullptr : known->second});
    if (verify_ && !name.empty()) marks_.Open(BoardMarkName(name));
  }
  return last_board_ = entry->second;
}

void Workspace::ReplaceBoard(BoardId id, BoardPtr board) {
  BoardSlot& slot = boards_[id];
  if (slot.planned && (!board || board->generation != slot.planned->generation)) {
    Retire(id, slot.planned->generation);
  }
  marks_.Put(marks_.Open(BoardMarkName(slot.name)),
             board ? std::optional(Mark{EncodeBoard(*board)}) : std::nullopt);
  replaced_.push_back({id, slot.planned});
  slot.Hold(std::move(board));
  slot.exclusive = true;
}

void Workspace::Retire(BoardId id, Generation generation) {
  retirements_.push_back({std::string(boards_[id].name), generation});
  HoldExclusively(id);
}

SetId Workspace::AllTimeSet(BoardId id) {
  BoardSlot& slot = boards_[id];
  if (!slot.all_time) slot.all_time = counters_.Open(SetOf(*slot.planned));
  return *slot.all_time;
}

SetId Workspace::PeriodSet(BoardId id, Window::Unit unit, absl::CivilDay day) {
  BoardSlot& slot = boards_[id];
  std::optional<RecentPeriod>& recent = slot.periods.at(
      static_cast<std::size_t>(unit) - static_cast<std::size_t>(Window::Unit::kDay));
  if (!recent || recent->day != day) {
    recent = {day, counters_.Open(SetOf(*slot.planned, PeriodOf(unit, day)))};
  }
  return recent->set;
}

std::vector<SetId> Workspace::EveryPeriodSet(BoardId id) {
  const Board& board = *boards_[id].planned;
  if (!board.features.periods) return {};
  const auto is_ours = [&](const auto& record) {
    return record.generation == board.generation && record.board == board.name;
  };
  if (const auto read = std::ranges::find_if(periods_, is_ours); read == periods_.end()) {
    periods_.push_back({.board = board.name, .generation = board.generation});
  } else {
    for (const std::string& period : read->periods) counters_.Open(SetOf(board, period));
  }
  // These include the sets that this very batch begins.
  std::vector<SetId> sets;
  for (SetId set = 0; set < counters_.sets().size(); ++set) {
    const SetName& name = counters_.sets()[set];
    if (!name.period.empty() && is_ours(name)) sets.push_back(set);
  }
  return sets;
}

void Workspace::RollBack(const Savepoint& savepoint) {
  counters_.RollBack(savepoint.counters);
  marks_.RollBack(savepoint.marks);
  for (; replaced_.size() > savepoint.boards; replaced_.pop_back()) {
    boards_[replaced_.back().id].Hold(std::move(replaced_.back().before));
  }
  retirements_.resize(savepoint.retirements);
}

bool Workspace::complete() const {
  return counters_.complete() && marks_.complete() && periods_asked_ == periods_.size();
}

Lookup Workspace::Ask() {
  Lookup lookup;
  counters_.Ask(lookup);
  marks_.Ask(lookup);
  lookup.periods = std::span(periods_).subspan(std::exchange(periods_asked_, periods_.size()));
  return lookup;
}

std::vector<Claim> Workspace::Claims() const {
  std::vector<Claim> claims;
  claims.reserve(boards_.size());
  for (const BoardSlot& slot : boards_) claims.push_back({std::string(slot.name), slot.exclusive});
  for (SetId set = 0; set < counters_.sets().size(); ++set) {
    if (counters_.NeedsExclusion(set)) {
      claims[board_ids_.at(counters_.sets()[set].board)].exclusive = true;
    }
  }
  std::ranges::sort(claims, {}, &Claim::board);
  return claims;
}

Batch Workspace::MakeBatch() const {
  Batch batch{.retirements = retirements_};
  counters_.AddChangesTo(batch);
  marks_.AddChangesTo(batch);
  return batch;
}

}  // namespace tally
