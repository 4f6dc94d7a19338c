// The list of a set's buckets in key order. Each has a label, an integer that sorts as its keys do,
// so that two buckets are compared without looking at a key. Labels change as the list grows, but
// never their order, so whoever holds bucket ids is not disturbed.
#pragma once

#include <cstdint>
#include <vector>

#include "store/ranked/bucket.h"

namespace tally::ranked {

// The list is a ring through kNoBucket, whose label is greater than all others.
class BucketOrder {
 public:
  static constexpr BucketId kFirst = 1;  // Always in the list.

  // Gives the new bucket's id, which is a freed one or else the next in sequence.
  BucketId InsertAfter(BucketId before);
  void Erase(BucketId id);

  [[nodiscard]] BucketId next(BucketId id) const { return links_[id].next; }
  [[nodiscard]] BucketId last() const { return links_[kNoBucket].previous; }
  // Indexed by id, and good until the next insertion.
  [[nodiscard]] const std::uint64_t* labels() const { return labels_.data(); }

 private:
  struct Links {
    BucketId previous;
    BucketId next;
  };

  void Spread(BucketId crowded);

  std::vector<std::uint64_t> labels_ = {UINT64_MAX, 0};
  std::vector<Links> links_ = {{kFirst, kFirst}, {kNoBucket, kNoBucket}};
  std::vector<BucketId> free_;
};

}  // namespace tally::ranked
