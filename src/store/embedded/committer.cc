#include "store/embedded/committer.h"

#include <algorithm>
#include <utility>

#include "store/embedded/keys.h"
#include "store/embedded/stored_set.h"

namespace tally::embedded {

CommitResult Committer::Commit(const Batch& batch) {
  Writes writes(database_);
  absl::Status staged = RouteSets(batch);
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

absl::Status Committer::RouteSets(const Batch& batch) {
  routes_.resize(batch.sets.size());
  set_keys_.resize(std::max(set_keys_.size(), batch.sets.size()));
  for (const CounterChange& change : batch.counters) ++routes_[change.set].changes;
  {
    const absl::ReaderMutexLock lock(sets_.mutex());
    sequence_ = sets_.position().sequence + 1;
    for (std::size_t i = 0; i < routes_.size(); ++i) {
      Route& route = routes_[i];
      if (route.changes == 0) continue;
      AssignSetKey(batch.sets[i], set_keys_[i]);
      route.resident = sets_.Find(set_keys_[i]);
      if (route.resident && !route.resident->counters.HasRoomFor(route.changes)) {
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
    if (!route.resident && route.calendar) {
      TALLY_ASSIGN_OR_RETURN(const Summary stored, ReadHeader(database_, set_keys_[i]));
      route.late = stored.size > 0;
    }
    if (route.late) {
      route.index = late_.size();
      late_.push_back({.set_key = set_keys_[i]});
    } else {
      route.index = pins_.size();
      record_.sets.push_back(set_keys_[i]);
      pins_.push_back(route.resident ? std::move(route.resident)
                                     : std::make_shared<Resident>(set_keys_[i], 0));
    }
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
    if (routes_[change.set].late) StageHeader(set_keys_[change.set], change.after, writes);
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
