// Finds the bucket of a key by its hash. When its table fills up, it builds the next one from the
// buckets a few at a time, and consults both meanwhile, so growth stalls nobody.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "core/string_map.h"
#include "store/ranked/bucket.h"
#include "store/ranked/hash_table.h"

namespace tally::ranked {

inline std::uint64_t HashOf(std::string_view key) { return StringHash{}(key); }
inline std::uint8_t PrintOf(std::uint64_t hash) { return hash >> 8U; }

// Changes are queued, so that their cache misses overlap, and show once they are settled.
class KeyIndex {
 public:
  // The owner settles the index once this many changes wait.
  static constexpr std::size_t kQueueLimit = 256;

  explicit KeyIndex(std::size_t expected_keys) : table_(expected_keys + expected_keys / 4) {}

  void Add(std::uint64_t hash, BucketId bucket) { queue_.push_back({hash, kNoBucket, bucket}); }
  // Every key of `bucket`, whose id is `to`, has come from `from`, or is new if that is kNoBucket.
  void AddAll(const Bucket& bucket, BucketId from, BucketId to);
  [[nodiscard]] std::size_t queued() const { return queue_.size(); }
  // The buckets are indexed by id, and hold this many keys.
  void Settle(std::span<Bucket* const> buckets, std::size_t keys);

  // The first bucket that may hold the key and that `accept` agrees to, or kNoBucket.
  template <typename Accept>
  [[nodiscard]] BucketId Find(std::uint64_t hash, Accept accept) const {
    const BucketId found = table_.Find(hash, accept);
    return found == kNoBucket && previous_ ? previous_->Find(hash, accept) : found;
  }

  void Prefetch(std::uint64_t hash) const {
    table_.Prefetch(hash);
    if (previous_) previous_->Prefetch(hash);
  }

 private:
  struct Change {
    std::uint64_t hash;
    BucketId from;
    BucketId to;
  };

  void Drain();

  HashTable table_;
  std::optional<HashTable> previous_;
  std::optional<HashTable> next_;  // Made ready while `table_` takes its last entries.
  BucketId uncopied_ = 0;          // The keys of buckets below this id may be only in `previous_`.
  std::vector<Change> queue_;
};

}  // namespace tally::ranked
