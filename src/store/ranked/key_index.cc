#include "store/ranked/key_index.h"

#include <algorithm>
#include <array>
#include <utility>

namespace tally::ranked {
namespace {

// The pace of a rebuild, at each settling.
constexpr std::size_t kLeastBucketsCopied = 128;
constexpr std::size_t kChangesPerBucketCopied = 4;

}  // namespace

void KeyIndex::AddAll(const Bucket& bucket, BucketId from, BucketId to) {
  std::array<char, kMaxKeyBytes> key;
  char* const rest = std::ranges::copy(bucket.prefix(), key.data()).out;
  for (std::size_t slot = 0; slot < bucket.size(); ++slot) {
    const char* const end = std::ranges::copy(bucket.suffix(slot), rest).out;
    queue_.push_back({HashOf(std::string_view(key.data(), end)), from, to});
  }
}

void KeyIndex::Settle(std::span<Bucket* const> buckets, std::size_t keys) {
  if (!previous_ && queue_.size() > table_.room()) {
    // A change during the rebuild may be entered twice: for itself, and with its bucket.
    const std::size_t changes = buckets.size() * kChangesPerBucketCopied + queue_.size();
    previous_ = std::exchange(table_, HashTable(2 * (keys + changes)));
    uncopied_ = buckets.size();
  }
  std::size_t copies = kLeastBucketsCopied + queue_.size() / kChangesPerBucketCopied;
  Drain();
  for (; uncopied_ > 0 && copies > 0; --copies) {
    if (--uncopied_ != kNoBucket) AddAll(*buckets[uncopied_], kNoBucket, uncopied_);
    Drain();
  }
  if (uncopied_ == 0) previous_.reset();
}

void KeyIndex::Drain() {
  for (const Change& change : queue_) table_.Prefetch(change.hash);
  for (const auto& [hash, from, to] : queue_) {
    if (from == kNoBucket || previous_) {
      table_.Add(hash, to);
    } else {
      table_.Move(hash, from, to);
    }
  }
  queue_.clear();
}

}  // namespace tally::ranked
