// A few dozen counters that are neighbours in key order. The bytes that all their keys begin with
// are kept once, and the counts lie side by side so that ties are found by a short scan.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

#include "core/count.h"

namespace tally::ranked {

using BucketId = std::uint32_t;
inline constexpr BucketId kNoBucket = 0;

// How many bytes both begin with.
std::size_t SharedBytes(std::string_view a, std::string_view b);

// A slot is a counter's place in key order, so it shifts when others come and go. A print is one
// byte of a key's hash.
class Bucket {
 public:
  static constexpr std::size_t kCapacity = 64;

  [[nodiscard]] std::size_t size() const { return size_; }
  // Changes whenever a key comes or goes.
  [[nodiscard]] std::uint32_t stamp() const { return stamp_; }
  [[nodiscard]] Count count(std::size_t slot) const { return counts_[slot]; }
  void set_count(std::size_t slot, Count count) { counts_[slot] = count; }

  // A key is the prefix followed by its suffix.
  [[nodiscard]] std::string_view prefix() const { return {bytes_.data(), prefix_bytes_}; }
  [[nodiscard]] std::string_view suffix(std::size_t slot) const {
    return {bytes_.data() + starts_[slot],
            static_cast<std::size_t>(starts_[slot + 1] - starts_[slot])};
  }

  [[nodiscard]] std::string key(std::size_t slot) const;

  [[nodiscard]] bool Holds(std::size_t slot, std::string_view key) const {
    return slot < size_ && key.starts_with(prefix()) && key.substr(prefix_bytes_) == suffix(slot);
  }
  // The first slot at or after `from` with this print, or size().
  [[nodiscard]] std::size_t FindPrint(std::uint8_t print, std::size_t from) const {
    const void* found = std::memchr(prints_.data() + from, print, size_ - from);
    return found != nullptr ? static_cast<const std::uint8_t*>(found) - prints_.data() : size_;
  }
  // How many keys are less than this one, and how many are not greater.
  [[nodiscard]] std::size_t LowerBound(std::string_view key) const { return Bound(key, 0); }
  [[nodiscard]] std::size_t UpperBound(std::string_view key) const { return Bound(key, 1); }
  // How many of the slots before `end` hold this count.
  [[nodiscard]] std::size_t Ties(Count count, std::size_t end) const;

  // The bucket must have room, and `slot` be the key's lower bound.
  void Insert(std::size_t slot, std::string_view key, std::uint8_t print, Count count);
  void Erase(std::size_t slot);
  // Hands the slots from `first` on to an empty bucket.
  void MoveTail(std::size_t first, Bucket& into);

  // Each needs only what the one before it has fetched.
  void PrefetchPrints() const {
    __builtin_prefetch(this);
    __builtin_prefetch(&prints_[kCapacity / 2]);
    __builtin_prefetch(&prints_.back());
  }
  void PrefetchSlot(std::size_t slot) const {
    PrefetchText(0);
    __builtin_prefetch(&starts_[slot]);
    __builtin_prefetch(counts_.data() + slot);
  }
  void PrefetchSuffix(std::size_t slot) const { PrefetchText(starts_[slot]); }
  void PrefetchCount(std::size_t slot) const {
    __builtin_prefetch(this);
    __builtin_prefetch(&counts_[slot]);
  }
  void PrefetchKeys() const {
    const std::size_t bytes = std::min(bytes_.size(), sizeof(Bucket));
    for (std::size_t at = 0; at < bytes; at += kLineBytes) __builtin_prefetch(&bytes_[at]);
  }
  void PrefetchSlots() const {
    for (std::size_t at = 0; at < sizeof(Bucket); at += kLineBytes) {
      __builtin_prefetch(reinterpret_cast<const char*>(this) + at);
    }
  }

 private:
  static constexpr std::size_t kLineBytes = 64;
  static_assert(kCapacity * kMaxKeyBytes <= UINT16_MAX);

  // memcmp reads 32 bytes at a time, however few it compares.
  void PrefetchText(std::size_t at) const {
    __builtin_prefetch(bytes_.data() + at);
    __builtin_prefetch(bytes_.data() + std::min(at + 31, bytes_.capacity()));
  }
  // How many keys give less than `order` when compared with this one.
  [[nodiscard]] std::size_t Bound(std::string_view key, int order) const;
  // Takes the keys of `from` in [first, end), with a prefix of this length that they all share.
  void CopyKeys(const Bucket& from, std::size_t first, std::size_t end, std::size_t prefix_bytes);
  [[nodiscard]] std::size_t LongestPrefix(std::size_t first, std::size_t end) const;

  std::vector<char> bytes_;  // The prefix, the suffixes, and padding to read a word anywhere.
  std::uint32_t stamp_ = 0;
  std::uint16_t size_ = 0;
  std::uint16_t prefix_bytes_ = 0;
  std::array<std::uint8_t, kCapacity> prints_{};
  std::array<std::uint16_t, kCapacity + 1> starts_{};
  std::array<Count, kCapacity> counts_{};
};

}  // namespace tally::ranked
