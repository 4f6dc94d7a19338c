// The writes of a RankedSet.
#include "store/ranked/ranked_set.h"

#include <iterator>
#include <limits>

#include "core/error.h"

namespace tally::ranked {

RankedSet::RankedSet(std::size_t expected_size) : buckets_(2), index_(expected_size) {
  buckets_[BucketOrder::kFirst] = std::make_unique<Bucket>();
}

bool RankedSet::HasRoomFor(std::size_t counters) const {
  return bounds_.size() + counters < HashTable::kMaxBucket;
}

static_assert(HashTable::kMaxBucket * Bucket::kCapacity <= std::numeric_limits<std::int32_t>::max(),
              "the weights of the rank tree must hold the largest set");

void RankedSet::Write(std::string_view key, std::optional<Count> count, std::uint64_t hint) {
  Place place = PlaceOf(hint);
  bool exists = Holds(place, key);
  if (!exists) {
    place = Locate(key);
    exists = Holds(place, key);
  }
  if (exists) {
    Bucket& bucket = *buckets_[place.bucket];
    const Count before = bucket.count(place.slot);
    if (count == before) return;
    Weigh(before, place.bucket, -1);
    if (count) {
      bucket.set_count(place.slot, *count);
      Weigh(*count, place.bucket, 1);
    } else {
      Erase(place, key);
    }
  } else if (count) {
    Insert(place, key, *count);
  }
  if (unranked_.size() + index_.queued() >= KeyIndex::kQueueLimit) Settle();
}

void RankedSet::Prefetch(std::uint64_t hint) const {
  const Place place = PlaceOf(hint);
  if (place.bucket >= buckets_.size() || !buckets_[place.bucket]) return;
  if (place.slot < Bucket::kCapacity) buckets_[place.bucket]->PrefetchSlot(place.slot);
}

void RankedSet::Settle() {
  ranks_.Add(order_, unranked_);
  unranked_.clear();
  index_.Settle(buckets_, size_);
}

void RankedSet::Insert(Place place, std::string_view key, Count count) {
  TALLY_CHECK(key.size() <= kMaxKeyBytes);
  if (buckets_[place.bucket]->size() == Bucket::kCapacity) place = Split(place);
  const std::uint64_t hash = HashOf(key);
  buckets_[place.bucket]->Insert(place.slot, key, PrintOf(hash), count);
  index_.Add(hash, place.bucket);
  Weigh(count, place.bucket, 1);
  ++size_;
}

void RankedSet::Erase(Place place, std::string_view key) {
  Bucket& bucket = *buckets_[place.bucket];
  bucket.Erase(place.slot);
  --size_;
  if (bucket.size() > 0 || place.bucket == BucketOrder::kFirst) return;
  Settle();  // The tree must let go of the bucket while its label still holds.
  bounds_.erase(std::prev(bounds_.upper_bound(key)));
  order_.Erase(place.bucket);
  buckets_[place.bucket].reset();
}

RankedSet::Place RankedSet::Split(Place place) {
  // Keys that arrive in ascending order would leave every bucket half empty for good.
  const std::size_t kept = Bucket::kCapacity / 8 * (place.slot == Bucket::kCapacity ? 7 : 4);
  const BucketId id = order_.InsertAfter(place.bucket);
  if (id == buckets_.size()) buckets_.emplace_back();
  buckets_[id] = std::make_unique<Bucket>();
  Bucket& upper = *buckets_[id];
  buckets_[place.bucket]->MoveTail(kept, upper);

  bounds_.emplace_hint(bounds_.end(), std::string(upper.prefix()).append(upper.suffix(0)), id);
  index_.AddAll(upper, place.bucket, id);
  for (std::size_t i = 0; i < upper.size(); ++i) Weigh(upper.count(i), place.bucket, -1);
  for (std::size_t i = 0; i < upper.size(); ++i) Weigh(upper.count(i), id, 1);
  return place.slot <= kept ? place : Place{id, place.slot - kept};
}

void RankedSet::Weigh(Count count, BucketId bucket, std::int32_t weight) {
  total_ += static_cast<std::uint64_t>(count) * static_cast<std::uint64_t>(std::int64_t{weight});
  if (unranked_.empty() || unranked_.back().bucket != bucket || unranked_.back().count != count) {
    unranked_.push_back({count, bucket, weight});
  } else if ((unranked_.back().weight += weight) == 0) {
    unranked_.pop_back();
  }
}

}  // namespace tally::ranked
