#include "store/embedded/committer.h"

#include <algorithm>
#include <utility>

#include "store/embedded/keys.h"
#include "store/embedded/stored_set.h"

namespace tally::embedded {

CommitResult Committer::Commit(const Batch& batch, std::vector<Pin> pins) {
  Writes writes(database_);
  absl::Status staged = RouteSets(batch, pins);
  if (staged.ok()) staged = Stage(batch, writes);
  CommitResult result =
      staged.ok() ? database_.Write(writes) : CommitResult{Outcome::kRejected, staged};
  if (result.outcome == Outcome::kApplied) {
    sets_.Apply(record_, encoded_.bytes().size(), pins_, late_);
    for (const LateWrites& late : late_) upkeep_.NoteLateWrites(late.set_key, late.counters.size());
    if (!retired_.empty()) upkeep_.NoteRetirement();
  }
  routes_.clear();

  retired_.clear();
  pins_.clear();
  late_.clear();
  record_.Clear();
  encoded_.Clear();
  return result;
}

absl::Status Committer::RouteSets(const Batch& batch, std::vector<Pin>& pins) {
  routes_.resize(batch.sets.size());
  pins.resize(batch.sets.size());
  for (const CounterChange& change : batch.counters) ++routes_[change.set].changes;
  {
    const absl::ReaderMutexLock lock(sets_.mutex());
    sequence_ = sets_.position().sequence + 1;
    for (std::size_t i = 0; i < routes_.size(); ++i) {
      if (routes_[i].changes == 0) continue;
      if (!pins[i]) pins[i] = sets_.Find(SetKey(batch.sets[i]));
      if (pins[i] && !pins[i]->counters.HasRoomFor(routes_[i].changes)) {
        return Error(ErrorCode::kUnavailable,
                     "the board {} has all the keys that the embedded store can hold; delete some, "
                     "or move to PostgreSQL",
                     batch.sets[i].board);
      }
    }
  }
  for (std::size_t i = 0; i < routes_.size(); ++i) {
    Route& route = routes_[i];
    if (route.changes == 0) continue;
    route.calendar = !batch.sets[i].period.empty();
    if (!pins[i]) {
      std::string set_key = SetKey(batch.sets[i]);
      TALLY_ASSIGN_OR_RETURN(const Summary stored, ReadHeader(database_, set_key));
      route.late = stored.size > 0;
      if (route.late) {
        route.index = late_.size();
        late_.push_back({.set_key = std::move(set_key)});
        continue;
      }
      pins[i] = std::make_shared<Resident>(set_key, 0);
    }
    route.index = pins_.size();
    record_.sets.push_back(pins[i]->key());
    pins_.push_back(std::move(pins[i]));
  }
  return absl::OkStatus();
}

absl::Status Committer::Stage(const Batch& batch, Writes& writes) {
  for (const CounterChange& change : batch.counters) {
    const Route& route = routes_[change.set];
    const bool removed =
        change.kind == CounterChange::Kind::kRemove || (route.calendar && change.after == 0);
    (route.late ? late_[route.index].counters : record_.counters)
        .push_back({.set = route.index,
                    .key = change.key,
                    .count = removed ? std::nullopt : std::optional(change.after),
                    .hint = change.hint});
  }
  for (LateWrites& late : late_) {
    std::ranges::sort(late.counters, {}, &CounterWrite::key);
    TALLY_RETURN_IF_ERROR(StoredSet(database_, late.set_key).StageChanges(late.counters, writes));
  }
  for (const SummaryChange& change : batch.summaries) {
    const Route& route = routes_[change.set];
    if (route.late) StageHeader(late_[route.index].set_key, change.after, writes);
  }
  marks_.Stage(batch.marks, writes);
  for (const Retirement& retirement : batch.retirements) {
    retired_.push_back(LifeKey(retirement.board, retirement.generation));
    writes.Put(Family::kSets, RowKey(kRetirementRow, retired_.back()), "");
  }
  record_.retired.assign(retired_.begin(), retired_.end());
  // Even an empty record is written, so that the loss of any commit leaves a gap.
  EncodeRecord(record_, encoded_);
  writes.Put(Family::kJournal, NumberKey(sequence_), encoded_.bytes());
  return absl::OkStatus();
}

}  // namespace tally::embedded
