#include "store/ranked/bucket_directory.h"

#include <utility>

namespace tally::ranked {

void BucketDirectory::Node::DropFirst() {
  first = bounds.count(0);
  bounds.Erase(0);
}

BucketId BucketDirectory::Find(std::string_view key) const {
  Child child = root_;
  for (std::size_t height = height_; height > 0; --height) {
    const Node& node = *nodes_[child];
    if (height == 1) node.bounds.PrefetchSlots();
    child = node.child(node.bounds.UpperBound(key));
  }
  return static_cast<BucketId>(child);
}

void BucketDirectory::Divide(std::string_view bound, BucketId upper) {
  if (const auto sibling = DivideBelow(root_, height_, {std::string(bound), upper})) {
    root_ = NewNode(root_);
    nodes_[root_]->bounds.Insert(0, sibling->bound, 0, sibling->child);
    ++height_;
  }
}

void BucketDirectory::Remove(std::string_view key) { RemoveBelow(root_, height_, key); }

BucketDirectory::Child BucketDirectory::NewNode(Child first) {
  if (spare_.empty()) {
    spare_.push_back(std::ssize(nodes_));
    nodes_.push_back(std::make_unique<Node>());
  }
  const Child number = spare_.back();
  spare_.pop_back();
  nodes_[number]->first = first;
  return number;
}

std::optional<BucketDirectory::Sibling> BucketDirectory::DivideBelow(Child child,
                                                                     std::size_t height,
                                                                     Sibling upper) {
  if (height == 0) return upper;
  Node& node = *nodes_[child];
  const std::size_t passed = node.bounds.UpperBound(upper.bound);
  const std::optional<Sibling> below =
      DivideBelow(node.child(passed), height - 1, std::move(upper));
  if (!below) return std::nullopt;
  node.bounds.Insert(passed, below->bound, 0, below->child);
  if (node.bounds.size() < Bucket::kCapacity) return std::nullopt;

  const Child number = NewNode(0);
  Node& half = *nodes_[number];
  node.bounds.MoveTail(Bucket::kCapacity / 2, half.bounds);
  Sibling sibling = {half.bounds.key(0), number};
  half.DropFirst();
  return sibling;
}

bool BucketDirectory::RemoveBelow(Child child, std::size_t height, std::string_view key) {
  if (height == 0) return true;
  Node& node = *nodes_[child];
  const std::size_t passed = node.bounds.UpperBound(key);
  if (!RemoveBelow(node.child(passed), height - 1, key)) return false;
  if (node.bounds.size() == 0) {
    spare_.push_back(child);
    return true;
  }
  passed == 0 ? node.DropFirst() : node.bounds.Erase(passed - 1);
  return false;
}

}  // namespace tally::ranked
