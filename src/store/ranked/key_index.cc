#include "store/ranked/key_index.h"

#include <algorithm>
#include <array>
#include <utility>

namespace tally::ranked {
namespace {

// The pace of a rebuild, at each settling.
constexpr std::size_t kLeastBucketsCopied = 16;
constexpr std::size_t kChangesPerBucketCopied = 4;

// The next table is warmed while the last sixteenth of the keys arrives.
constexpr std::size_t kWarmingShare = 16;
constexpr std::size_t kBytesWarmedPerChange = 192;

// A change during a rebuild may be entered twice: for itself, and with its bucket.
std::size_t RoomToRebuild(std::size_t keys, std::size_t buckets, std::size_t queued) {
  return keys + keys / 2 + 2 * (buckets * kChangesPerBucketCopied + queued);
}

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
  if (!previous_ && table_.room() < queue_.size() + keys / kWarmingShare) {
    const std::size_t room = RoomToRebuild(keys, buckets.size(), queue_.size());
    if (!next_ || next_->room() < room) next_.emplace(room + room / (kWarmingShare / 2));
    next_->Warm(queue_.size() * kBytesWarmedPerChange);
    if (table_.room() < queue_.size()) {
      previous_ = std::exchange(table_, *std::exchange(next_, std::nullopt));
      uncopied_ = buckets.size();
    }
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
