// The reads of a RankedSet. A ranking is the tree's ascending order, backwards.
#include <algorithm>
#include <array>

#include "store/ranked/ranked_set.h"

namespace tally::ranked {
namespace {

constexpr std::size_t kGroupReads = 32;
// A page fetches a bucket's slots, and then its keys, this many buckets before the next stage.
constexpr std::size_t kRunsAhead = 4;

}  // namespace

void RankedSet::Read(std::span<const RankedSet* const> sets, std::span<CounterRead> reads) {
  for (std::size_t first = 0; first < reads.size(); first += kGroupReads) {
    ReadGroup(sets, reads.subspan(first, std::min(kGroupReads, reads.size() - first)));
  }
}

// A look-up is a chain of four cache misses. The whole group takes each link together, following
// its first guess, and the few that guessed wrong start again.
void RankedSet::ReadGroup(std::span<const RankedSet* const> sets, std::span<CounterRead> reads) {
  struct Probe {
    CounterRead* read;
    const RankedSet* set;
    std::uint64_t hash;
    const Bucket* bucket;
    BucketId id;
    std::size_t slot;
  };
  std::array<Probe, kGroupReads> storage;
  std::size_t used = 0;
  for (CounterRead& read : reads) {
    const RankedSet* const set = sets[read.set];
    read.exists = false;
    read.count = 0;
    read.hint = 0;
    if (set == nullptr) continue;
    storage[used] = {.read = &read, .set = set, .hash = HashOf(read.key)};
    set->index_.Prefetch(storage[used++].hash);
  }
  const std::span probes(storage.data(), used);
  for (Probe& probe : probes) {
    probe.id = probe.set->index_.Find(probe.hash, [](BucketId) { return true; });
    probe.bucket = probe.set->buckets_[probe.id];
    if (probe.bucket != nullptr) probe.bucket->PrefetchPrints();
  }
  for (Probe& probe : probes) {
    if (probe.bucket == nullptr) continue;
    probe.slot = probe.bucket->FindPrint(PrintOf(probe.hash), 0);
    probe.bucket->PrefetchSlot(probe.slot);
  }
  for (const Probe& probe : probes) {
    if (probe.bucket != nullptr) probe.bucket->PrefetchSuffix(probe.slot);
  }
  for (const Probe& probe : probes) {
    CounterRead& read = *probe.read;
    Place place = {probe.id, probe.slot};
    if (place.bucket != kNoBucket && !probe.set->Holds(place, read.key)) {
      place = probe.set->Find(read.key, probe.hash);
    }
    if (place.bucket == kNoBucket) continue;
    read.exists = true;
    read.count = probe.set->buckets_[place.bucket]->count(place.slot);
    read.hint = probe.set->HintOf(place);
  }
}

RankedSet::Place RankedSet::Find(std::string_view key, std::uint64_t hash) const {
  std::size_t slot = 0;
  const BucketId id = index_.Find(hash, [&](BucketId candidate) {
    const Bucket* const bucket = buckets_[candidate];
    for (slot = 0; (slot = bucket->FindPrint(PrintOf(hash), slot)) < bucket->size(); ++slot) {
      if (bucket->Holds(slot, key)) return true;
    }
    return false;
  });
  return {id, slot};
}

RankedSet::Place RankedSet::Locate(std::string_view key) const {
  // Pages and sorted imports bring keys in ascending order.
  if (const std::size_t slot = buckets_[order_.last()]->LowerBound(key); slot > 0) {
    return {order_.last(), slot};
  }
  const BucketId id = directory_.Find(key);
  return {id, buckets_[id]->LowerBound(key)};
}

std::int64_t RankedSet::CountBelow(Count count, Place place) const {
  RankItem query = {count, place.bucket};
  ranks_.WeighBefore(order_, {&query, 1});
  if (place.bucket == kNoBucket) return query.weight;
  return query.weight + static_cast<std::int64_t>(buckets_[place.bucket]->Ties(count, place.slot));
}

Page RankedSet::ReadPage(const PageQuery& query) const {
  std::int64_t passed = std::clamp<std::int64_t>(query.skip, 0, size_);
  if (query.after) {
    Place place = Locate(query.after->key);
    if (query.reverse && Holds(place, query.after->key)) ++place.slot;
    const std::int64_t below = CountBelow(query.after->count, place);
    passed = query.reverse ? below : size_ - below;
  }
  const auto length = static_cast<std::int64_t>(std::min<std::size_t>(query.limit, size_ - passed));
  const std::int64_t begin = query.reverse ? passed : size_ - passed - length;

  std::vector<std::pair<RankItem, std::int64_t>> runs;
  ranks_.Visit(begin, begin + length, [&](const RankItem& item, std::int64_t skipped) {
    runs.emplace_back(item, skipped);
  });

  Page page;
  page.entries.reserve(length);
  for (std::size_t step = 0; step < runs.size() + 2 * kRunsAhead; ++step) {
    if (step < runs.size()) buckets_[runs[step].first.bucket]->PrefetchSlots();
    if (step - kRunsAhead < runs.size()) {
      buckets_[runs[step - kRunsAhead].first.bucket]->PrefetchKeys();
    }
    if (step < 2 * kRunsAhead) continue;
    auto [item, skipped] = runs[step - 2 * kRunsAhead];
    const Bucket& bucket = *buckets_[item.bucket];
    for (std::size_t slot = 0; item.weight > 0; ++slot) {
      if (bucket.count(slot) != item.count || skipped-- > 0) continue;
      page.entries.push_back({bucket.key(slot), item.count});
      --item.weight;
    }
  }
  if (!query.reverse) std::ranges::reverse(page.entries);
  if (query.placed && !page.entries.empty()) {
    page.ahead = passed;
    page.above = size_ - CountBelow(page.entries.front().count, Place{});
  }
  return page;
}

void RankedSet::ReadPositions(Ties ties, std::span<PositionRead> positions) const {
  const std::array sets = {this};
  std::array<CounterRead, kGroupReads> reads;
  std::array<RankItem, kGroupReads> queries;
  while (!positions.empty()) {
    const std::size_t used = std::min(kGroupReads, positions.size());
    for (std::size_t i = 0; i < used; ++i) reads[i].key = positions[i].key;
    ReadGroup(sets, std::span(reads).first(used));
    for (std::size_t i = 0; i < used; ++i) {
      queries[i] = {reads[i].count,
                    ties == Ties::kShared ? kNoBucket : PlaceOf(reads[i].hint).bucket};
      if (queries[i].bucket != kNoBucket) buckets_[queries[i].bucket]->PrefetchSlots();
    }
    ranks_.WeighBefore(order_, std::span(queries).first(used));
    for (std::size_t i = 0; i < used; ++i) {
      std::int64_t behind = queries[i].weight;  // Itself included.
      if (queries[i].bucket != kNoBucket) {
        const Bucket& bucket = *buckets_[queries[i].bucket];
        behind +=
            static_cast<std::int64_t>(bucket.Ties(reads[i].count, PlaceOf(reads[i].hint).slot)) + 1;
      }
      positions[i].exists = reads[i].exists;
      positions[i].count = reads[i].count;
      const std::int64_t ahead = ties == Ties::kReversed ? behind - 1 : size_ - behind;
      positions[i].ahead = reads[i].exists ? ahead : 0;
    }
    positions = positions.subspan(used);
  }
}

void RankedSet::Scan(std::string_view from,
                     absl::FunctionRef<bool(std::string_view, Count)> visit) const {
  std::array<char, kMaxKeyBytes> key;
  for (auto [id, slot] = Locate(from); id != kNoBucket; id = order_.next(id), slot = 0) {
    if (order_.next(id) != kNoBucket) buckets_[order_.next(id)]->PrefetchSlots();
    const Bucket& bucket = *buckets_[id];
    char* const rest = std::ranges::copy(bucket.prefix(), key.data()).out;
    for (; slot < bucket.size(); ++slot) {
      const char* const end = std::ranges::copy(bucket.suffix(slot), rest).out;
      if (!visit(std::string_view(key.data(), end), bucket.count(slot))) return;
    }
  }
}

}  // namespace tally::ranked
