// Objects that never move, kept in a few large blocks. A large set is read all over, so with small
// pages most look-ups would also miss the TLB.
#pragma once

#include <sys/mman.h>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <vector>

namespace tally::ranked {

// Only advice, for the part of the block that whole huge pages cover.
inline void AskForHugePages(void* block, std::size_t bytes) {
  constexpr std::size_t kHugePageBytes = std::size_t{2} << 20U;
  if (std::align(kHugePageBytes, kHugePageBytes, block, bytes) != nullptr) {
    madvise(block, bytes - bytes % kHugePageBytes, MADV_HUGEPAGE);
  }
}

template <typename T>
class Pool {
 public:
  // A new object, or one that was given back, as it was then.
  T* Take() {
    if (!spare_.empty()) {
      T* const object = spare_.back();
      spare_.pop_back();
      return object;
    }
    if (blocks_.empty() || blocks_.back().size() == blocks_.back().capacity()) {
      // What is reserved takes no memory until it is used, once blocks are larger than a page.
      const std::size_t last = blocks_.empty() ? 0 : blocks_.back().size();
      const std::size_t growth = last * sizeof(T) < kSmallBlockBytes ? 1 + last / 4 : 7 * last;
      std::vector<T>& block = blocks_.emplace_back();
      block.reserve(std::min(last + growth, kLargestBlockBytes / sizeof(T)));
      AskForHugePages(block.data(), block.capacity() * sizeof(T));
    }
    return &blocks_.back().emplace_back();
  }

  void GiveBack(T* object) { spare_.push_back(object); }

 private:
  static constexpr std::size_t kSmallBlockBytes = std::size_t{128} << 10U;
  static constexpr std::size_t kLargestBlockBytes = std::size_t{64} << 20U;

  std::vector<std::vector<T>> blocks_;
  std::vector<T*> spare_;
};

}  // namespace tally::ranked
