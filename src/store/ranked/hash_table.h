// Leads from a key's hash to the buckets that may hold it, in four bytes a key. It knows no keys:
// the bucket has the last word, so an entry that has gone stale does no harm and is never removed.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <memory>

#include "store/ranked/bucket.h"

namespace tally::ranked {

class HashTable {
 public:
  static constexpr BucketId kMaxBucket = (1U << 24U) - 1;

  // Has room for this many entries, and never grows.
  explicit HashTable(std::size_t room);

  [[nodiscard]] std::size_t room() const { return room_; }

  // Has the system provide this many more bytes of a table that is still empty. Else the first few
  // entries, being scattered, would fault all of it in at once.
  void Warm(std::size_t bytes);

  void Add(std::uint64_t hash, BucketId bucket);
  // The hash must have been added with `from`.
  void Move(std::uint64_t hash, BucketId from, BucketId to);

  // The first candidate that `accept` agrees to, or kNoBucket.
  template <typename Accept>
  [[nodiscard]] BucketId Find(std::uint64_t hash, Accept accept) const {
    for (std::size_t at = Home(hash); cells_[at] != 0; at = After(at)) {
      const BucketId bucket = cells_[at] >> 8U;
      if (cells_[at] == Cell(hash, bucket) && accept(bucket)) return bucket;
    }
    return kNoBucket;
  }

  void Prefetch(std::uint64_t hash) const { __builtin_prefetch(&cells_[Home(hash)]); }

 private:
  struct Free {
    void operator()(void* memory) const { std::free(memory); }
  };

  static std::uint32_t Cell(std::uint64_t hash, BucketId bucket) {
    return bucket << 8U | (hash & 0xFFU);
  }
  [[nodiscard]] std::size_t Home(std::uint64_t hash) const { return (hash >> 32U) * size_ >> 32U; }
  [[nodiscard]] std::size_t After(std::size_t at) const { return at + 1 == size_ ? 0 : at + 1; }

  std::size_t room_;
  std::size_t size_;
  std::size_t warm_cells_ = 0;
  std::unique_ptr<std::uint32_t[], Free> cells_;
};

}  // namespace tally::ranked
