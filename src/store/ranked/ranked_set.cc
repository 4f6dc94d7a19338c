// The writes of a RankedSet.
#include "store/ranked/ranked_set.h"

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

#include "core/error.h"

namespace tally::ranked {
namespace {

constexpr std::size_t kGroupWrites = 16;
constexpr std::size_t kSettlePrefetchSets = 4;

static_assert(HashTable::kMaxBucket * Bucket::kCapacity <= std::numeric_limits<std::int32_t>::max(),
              "the weights of the rank tree must hold the largest set");

}  // namespace

RankedSet::RankedSet(std::size_t expected_size) : index_(expected_size) {
  buckets_ = {nullptr, pool_.Take()};
}

bool RankedSet::HasRoomFor(std::size_t counters) const {
  return buckets_.size() + counters <= HashTable::kMaxBucket;
}

void RankedSet::Write(std::span<RankedSet* const> sets, std::span<const CounterWrite> writes) {
  for (std::size_t first = 0; first < writes.size(); first += kGroupWrites) {
    WriteGroup(sets, writes.subspan(first, std::min(kGroupWrites, writes.size() - first)));
  }
  for (std::size_t i = 0; i < sets.size(); ++i) {
    if (i + kSettlePrefetchSets < sets.size()) {
      const RankedSet& ahead = *sets[i + kSettlePrefetchSets];
      ahead.ranks_.PrefetchRoot();
      __builtin_prefetch(ahead.order_.labels());
    }
    sets[i]->Settle();
  }
}

void RankedSet::WriteGroup(std::span<RankedSet* const> sets, std::span<const CounterWrite> writes) {
  std::array<Place, kGroupWrites> places;
  std::array<std::uint64_t, kGroupWrites> hints;
  for (std::size_t i = 0; i < writes.size(); ++i) {
    const RankedSet& set = *sets[writes[i].set];
    hints[i] = writes[i].hint;
    if (hints[i] != 0) {
      places[i] = PlaceOf(hints[i]);
      set.buckets_[places[i].bucket]->PrefetchCount(places[i].slot);
      __builtin_prefetch(set.unranked_.data());
    } else {
      places[i] = {set.directory_.Find(writes[i].key), 0};
      set.buckets_[places[i].bucket]->PrefetchSlots();
    }
  }
  for (std::size_t i = 0; i < writes.size(); ++i) {
    if (hints[i] != 0) continue;
    hints[i] = sets[writes[i].set]->HintOf(places[i]);
    sets[writes[i].set]->buckets_[places[i].bucket]->PrefetchKeys();
  }
  for (std::size_t i = 0; i < writes.size(); ++i) {
    const auto& [set_index, key, count, given_hint] = writes[i];
    RankedSet& set = *sets[set_index];
    if (set.HintOf(places[i]) != hints[i]) {
      set.Write(key, count);
    } else if (const BucketId id = places[i].bucket; given_hint == 0) {
      set.WriteAt({id, set.buckets_[id]->LowerBound(key)}, key, count);
    } else {
      set.Update(places[i], key, count);
    }
  }
}

void RankedSet::WriteAt(Place place, std::string_view key, std::optional<Count> count) {
  if (Holds(place, key)) {
    Update(place, key, count);
  } else if (count) {
    Insert(place, key, *count);
  }
}

void RankedSet::Update(Place place, std::string_view key, std::optional<Count> count) {
  Bucket& bucket = *buckets_[place.bucket];
  Weigh(bucket.count(place.slot), place.bucket, -1);
  if (count) {
    bucket.set_count(place.slot, *count);
    Weigh(*count, place.bucket, 1);
  } else {
    Erase(place, key);
  }
  if (unranked_.size() >= KeyIndex::kQueueLimit) Settle();
}

void RankedSet::Settle() {
  ranks_.Add(order_, unranked_);
  unranked_.clear();
  index_.Settle(buckets_, size_);
}

void RankedSet::ResumeRanking() {
  if (!std::exchange(ranking_paused_, false)) return;
  total_ = 0;
  for (BucketId id = BucketOrder::kFirst; id != kNoBucket; id = order_.next(id)) {
    const Bucket& bucket = *buckets_[id];
    for (std::size_t slot = 0; slot < bucket.size(); ++slot) Weigh(bucket.count(slot), id, 1);
    if (unranked_.size() >= KeyIndex::kQueueLimit) Settle();
  }
  Settle();
}

void RankedSet::Insert(Place place, std::string_view key, Count count) {
  TALLY_CHECK(key.size() <= kMaxKeyBytes);
  if (buckets_[place.bucket]->size() == Bucket::kCapacity) place = Split(place);
  const std::uint64_t hash = HashOf(key);
  buckets_[place.bucket]->Insert(place.slot, key, PrintOf(hash), count);
  index_.Add(hash, place.bucket);
  Weigh(count, place.bucket, 1);
  ++size_;
  if (index_.queued() >= KeyIndex::kQueueLimit) Settle();
}

void RankedSet::Erase(Place place, std::string_view key) {
  Bucket& bucket = *buckets_[place.bucket];
  bucket.Erase(place.slot);
  --size_;
  if (bucket.size() > 0 || place.bucket == BucketOrder::kFirst) return;
  Settle();  // The tree must let go of the bucket while its label still holds.
  directory_.Remove(key);
  order_.Erase(place.bucket);
}

RankedSet::Place RankedSet::Split(Place place) {
  // Keys that arrive in ascending order would leave every bucket half empty for good.
  const std::size_t kept = Bucket::kCapacity / 8 * (place.slot == Bucket::kCapacity ? 7 : 4);
  const BucketId id = order_.InsertAfter(place.bucket);
  if (id == buckets_.size()) buckets_.push_back(pool_.Take());
  Bucket& upper = *buckets_[id];
  buckets_[place.bucket]->MoveTail(kept, upper);

  directory_.Divide(upper.key(0), id);
  index_.AddAll(upper, place.bucket, id);
  for (std::size_t i = 0; i < upper.size(); ++i) Weigh(upper.count(i), place.bucket, -1);
  for (std::size_t i = 0; i < upper.size(); ++i) Weigh(upper.count(i), id, 1);
  return place.slot <= kept ? place : Place{id, place.slot - kept};
}

void RankedSet::Weigh(Count count, BucketId bucket, std::int32_t weight) {
  total_ += static_cast<std::uint64_t>(count) * static_cast<std::uint64_t>(std::int64_t{weight});
  if (ranking_paused_) return;
  if (unranked_.empty() || unranked_.back().bucket != bucket || unranked_.back().count != count) {
    unranked_.push_back({count, bucket, weight});
    return;
  }
  unranked_.back().weight += weight;
  if (unranked_.back().weight == 0) unranked_.pop_back();
}

}  // namespace tally::ranked
