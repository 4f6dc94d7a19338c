#include "store/ranked/bucket_order.h"

#include <algorithm>

namespace tally::ranked {
namespace {

constexpr std::uint64_t kLabelLimit = std::uint64_t{1} << 63U;
// Keys often arrive in ascending order, which halving each gap would soon exhaust.
constexpr std::uint64_t kWidestStep = std::uint64_t{1} << 36U;

}  // namespace

BucketId BucketOrder::InsertAfter(BucketId before) {
  if (free_.empty()) {
    free_.push_back(labels_.size());
    labels_.emplace_back();
    links_.emplace_back();
  }
  const BucketId id = free_.back();
  free_.pop_back();
  const BucketId after = next(before);
  links_[id] = {before, after};
  links_[before].next = links_[after].previous = id;

  const std::uint64_t gap = std::min(labels_[after], kLabelLimit) - labels_[before];
  labels_[id] = labels_[before] + (after == kNoBucket ? std::min(gap / 2, kWidestStep) : gap / 2);
  if (gap < 2) Spread(id);
  return id;
}

void BucketOrder::Erase(BucketId id) {
  const auto [before, after] = links_[id];
  links_[before].next = after;
  links_[after].previous = before;
  free_.push_back(id);
}

// Spaces out the smallest aligned range of labels around the bucket that is sparse enough. A wider
// range must be sparser, which makes the amortised cost logarithmic.
void BucketOrder::Spread(BucketId crowded) {
  BucketId first = crowded;
  BucketId last = crowded;
  std::uint64_t members = 1;
  double allowed = 1;
  for (std::uint64_t width = 2;; width *= 2) {
    const std::uint64_t base = labels_[crowded] & ~(width - 1);
    const auto inside = [&](BucketId id) { return labels_[id] - base < width; };
    for (; inside(links_[first].previous); ++members) first = links_[first].previous;
    for (; inside(next(last)); ++members) last = next(last);
    allowed *= 1.4;
    if (static_cast<double>(members) > allowed && width < kLabelLimit) continue;
    for (std::uint64_t i = 0; i < members; ++i, first = next(first)) {
      labels_[first] = base + i * (width / members);
    }
    return;
  }
}

}  // namespace tally::ranked
