// Finds the bucket in whose range of the key order a key lies. It is a B-tree whose nodes are
// buckets themselves, with a child's number for a count, so shared prefixes are compared once.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "store/ranked/bucket.h"

namespace tally::ranked {

class BucketDirectory {
 public:
  // At first this bucket has the whole range.
  explicit BucketDirectory(BucketId first) : root_(first) {}

  [[nodiscard]] BucketId Find(std::string_view key) const;
  // Hands a new bucket the part from `bound` on of the range that `bound` lies in.
  void Divide(std::string_view bound, BucketId upper);
  // Hands the range that the key lies in to a neighbour. It is not the first range.
  void Remove(std::string_view key);

 private:
  // A node's number, or at the lowest level a bucket's id.
  using Child = Count;

  struct Node {
    // The child after this many bounds.
    [[nodiscard]] Child child(std::size_t passed) const {
      return passed == 0 ? first : bounds.count(passed - 1);
    }
    void DropFirst();

    Child first = 0;
    Bucket bounds;  // The least key of each later child.
  };

  struct Sibling {
    std::string bound;
    Child child;
  };

  Child NewNode(Child first);
  // Gives the sibling that the child's parent must take in, if there is one.
  std::optional<Sibling> DivideBelow(Child child, std::size_t height, Sibling upper);
  // Tells whether the child is gone.
  bool RemoveBelow(Child child, std::size_t height, std::string_view key);

  Child root_;
  std::size_t height_ = 0;
  std::vector<std::unique_ptr<Node>> nodes_;
  std::vector<Child> spare_;
};

}  // namespace tally::ranked
