#include "store/ranked/bucket.h"

#include <algorithm>
#include <boost/endian/conversion.hpp>
#include <utility>

namespace tally::ranked {
namespace {

constexpr std::size_t kWord = 8;

// The first bytes of a text, as a number that sorts as they do. A whole word must be readable.
std::uint64_t HeadOf(const char* text, std::size_t size) {
  const std::uint64_t word =
      boost::endian::load_big_u64(reinterpret_cast<const unsigned char*>(text));
  const std::size_t half_of_the_bits = 4 * std::min(size, kWord);
  return word & ~(UINT64_MAX >> half_of_the_bits >> half_of_the_bits);
}

}  // namespace

std::size_t SharedBytes(std::string_view a, std::string_view b) {
  const std::size_t most = std::min(a.size(), b.size());
  std::size_t shared = 0;
  while (shared + kWord <= most && std::memcmp(&a[shared], &b[shared], kWord) == 0) shared += kWord;
  while (shared < most && a[shared] == b[shared]) ++shared;
  return shared;
}

std::string Bucket::key(std::size_t slot) const {
  std::string key(prefix_bytes_ + suffix(slot).size(), '\0');
  std::ranges::copy(suffix(slot), std::ranges::copy(prefix(), key.data()).out);
  return key;
}

std::size_t Bucket::Bound(std::string_view key, int order) const {
  if (size_ == 0) return 0;
  if (const int side = key.substr(0, prefix_bytes_).compare(prefix()); side != 0) {
    return side < 0 ? 0 : size_;
  }
  key.remove_prefix(prefix_bytes_);
  std::uint64_t head = 0;
  for (std::size_t i = 0; i < std::min(key.size(), kWord); ++i) {
    head |= std::uint64_t{static_cast<std::uint8_t>(key[i])} << (8 * (kWord - 1 - i));
  }
  const auto is_before = [&](std::size_t slot) {
    const std::string_view other = suffix(slot);
    const std::uint64_t other_head = HeadOf(other.data(), other.size());
    if (other_head == head) [[unlikely]]
      return other.compare(key) < order;
    return other_head < head;
  };
  if (is_before(size_ - 1)) return size_;
  std::size_t low = 0;
  for (std::size_t span = size_; span > 1; span -= span / 2) {
    low += span / 2 & -static_cast<std::size_t>(is_before(low + span / 2 - 1));
  }
  return low;
}

std::size_t Bucket::Ties(Count count, std::size_t end) const {
  std::size_t ties = 0;
  for (std::size_t slot = 0; slot < end; ++slot) ties += counts_[slot] == count ? 1 : 0;
  return ties;
}

void Bucket::Insert(std::size_t slot, std::string_view key, std::uint8_t print, Count count) {
  if (size_ == 0) {
    bytes_.resize(key.size() + kWord);
    std::ranges::copy(key, bytes_.data());
    starts_[0] = prefix_bytes_ = key.size();
  } else if (!key.starts_with(prefix())) {
    CopyKeys(*this, 0, size_, SharedBytes(key, prefix()));
  }
  key.remove_prefix(prefix_bytes_);
  // Doubling, as the vector would, wastes too much of the memory that a counter may take.
  if (const std::size_t needed = bytes_.size() + key.size(); needed > bytes_.capacity()) {
    bytes_.reserve(needed + key.size() * std::min<std::size_t>(12, kCapacity - size_ - 1));
  }
  bytes_.insert(bytes_.begin() + starts_[slot], key.begin(), key.end());
  for (std::size_t i = size_ + 1; i > slot; --i) starts_[i] = starts_[i - 1] + key.size();
  std::shift_right(prints_.begin() + slot, prints_.begin() + size_ + 1, 1);
  std::shift_right(counts_.begin() + slot, counts_.begin() + size_ + 1, 1);
  prints_[slot] = print;
  counts_[slot] = count;
  ++size_;
  ++stamp_;
}

void Bucket::Erase(std::size_t slot) {
  const std::size_t length = suffix(slot).size();
  bytes_.erase(bytes_.begin() + starts_[slot], bytes_.begin() + starts_[slot + 1]);
  for (std::size_t i = slot; i < size_; ++i) starts_[i] = starts_[i + 1] - length;
  std::shift_left(prints_.begin() + slot, prints_.begin() + size_, 1);
  std::shift_left(counts_.begin() + slot, counts_.begin() + size_, 1);
  --size_;
  ++stamp_;
}

void Bucket::MoveTail(std::size_t first, Bucket& into) {
  std::copy(prints_.begin() + first, prints_.begin() + size_, into.prints_.begin());
  std::copy(counts_.begin() + first, counts_.begin() + size_, into.counts_.begin());
  into.CopyKeys(*this, first, size_, LongestPrefix(first, size_));
  CopyKeys(*this, 0, first, LongestPrefix(0, first));
}

std::size_t Bucket::LongestPrefix(std::size_t first, std::size_t end) const {
  return prefix_bytes_ + SharedBytes(suffix(first), suffix(end - 1));
}

void Bucket::CopyKeys(const Bucket& from, std::size_t first, std::size_t end,
                      std::size_t prefix_bytes) {
  const std::size_t keys = end - first;
  const std::size_t kept = std::min<std::size_t>(prefix_bytes, from.prefix_bytes_);
  const std::string_view regained = from.prefix().substr(kept);
  const std::size_t lost = prefix_bytes - kept;
  std::vector<char> bytes(prefix_bytes + from.starts_[end] - from.starts_[first] +
                          keys * regained.size() - keys * lost + kWord);
  char* out = std::copy_n(from.bytes_.data(), kept, bytes.data());
  out += from.suffix(first).copy(out, lost);
  for (std::size_t i = 0; i < keys; ++i) {
    // `from` may be this bucket, so a start is read before it is overwritten.
    const std::string_view rest = from.suffix(first + i).substr(lost);
    starts_[i] = out - bytes.data();
    out = std::copy(rest.begin(), rest.end(), std::copy(regained.begin(), regained.end(), out));
  }
  starts_[keys] = out - bytes.data();
  bytes_ = std::move(bytes);
  size_ = keys;
  ++stamp_;
  prefix_bytes_ = prefix_bytes;
}

}  // namespace tally::ranked
