#include "store/ranked/rank_tree.h"

#include <algorithm>
#include <array>
#include <bitset>
#include <limits>
#include <utility>
#include <vector>

#include "core/error.h"

namespace tally::ranked {
namespace {

constexpr std::size_t kNodeItems = 32;  // A node never stays full.
constexpr std::size_t kSparseItems = 10;
// A full node first shares with a neighbour this small, which keeps nodes fuller.
constexpr std::size_t kRoomyItems = 26;
constexpr std::size_t kLanes = 32;
constexpr std::size_t kMaxLevels = 12;

// Fills the unused end of a node, so that a search always takes the same steps and never branches.
constexpr RankItem kPadding = {.count = std::numeric_limits<Count>::max()};

using SortKey = __int128_t;

SortKey SortKeyOf(const std::uint64_t* labels, const RankItem& item) {
  return static_cast<SortKey>(item.count) << 64U | labels[item.bucket];
}

}  // namespace

struct RankNode {
  RankNode() { items.fill(kPadding); }

  void Insert(std::size_t slot, const RankItem& item) {
    std::shift_right(items.begin() + slot, items.begin() + ++size, 1);
    items[slot] = item;
  }

  void Erase(std::size_t slot) {
    std::shift_left(items.begin() + slot, items.begin() + size, 1);
    items[--size] = kPadding;
    if (!children.empty()) children.erase(ChildAt(slot));
  }

  void Adopt(std::size_t slot, RankNode* child) {
    Insert(slot, child->Summary());
    children.insert(ChildAt(slot), child);
  }

  // Appends the items from `first` on to another node.
  void MoveTail(std::size_t first, RankNode& into) {
    for (std::size_t i = first; i < size; ++i) {
      into.items[into.size++] = std::exchange(items[i], kPadding);
    }
    if (!children.empty()) {
      into.children.insert(into.children.end(), ChildAt(first), children.end());
      children.resize(first);
    }
    size = first;
  }

  // Evens out the children at `slot` and after it.
  void Share(std::size_t slot) {
    RankNode& left = *children[slot];
    RankNode& right = *children[slot + 1];
    const std::size_t half = (left.size + right.size) / 2;
    RankNode upper;
    if (left.size > half) {
      left.MoveTail(half, upper);
      right.MoveTail(0, upper);
    } else {
      right.MoveTail(half - left.size, upper);
      right.MoveTail(0, left);
    }
    upper.MoveTail(0, right);
    items[slot] = left.Summary();
    items[slot + 1] = right.Summary();
  }

  // Splits, shares, merges or drops a child as its size demands. Tells whether it did.
  bool Mend(std::size_t slot, Pool<RankNode>& nodes) {
    RankNode& child = *children[slot];
    if (child.size == 0) {
      nodes.GiveBack(&child);
      Erase(slot);
      return true;
    }
    const std::size_t before = size;
    if (child.size == kNodeItems) {
      const bool leftward = slot > 0 && children[slot - 1]->size <= kRoomyItems;
      if (leftward || (slot + 1 < size && children[slot + 1]->size <= kRoomyItems)) {
        Share(leftward ? slot - 1 : slot);
        return true;
      }
      RankNode* const sibling = nodes.Take();
      child.MoveTail(kNodeItems / 2, *sibling);
      Adopt(slot + 1, sibling);
    } else if (child.size < kSparseItems && size > 1) {
      const std::size_t left = slot == 0 ? 0 : slot - 1;
      if (children[left]->size + children[left + 1]->size < kNodeItems) {
        children[left + 1]->MoveTail(0, *children[left]);
        nodes.GiveBack(children[left + 1]);
        Erase(left + 1);
        slot = left;
      }
    }
    items[slot] = children[slot]->Summary();
    return size != before;
  }

  [[nodiscard]] std::int32_t WeightBefore(std::size_t end) const {
    std::int32_t weight = 0;
    for (std::size_t i = 0; i < end; ++i) weight += items[i].weight;
    return weight;
  }

  [[nodiscard]] RankItem Summary() const {
    return {items[size - 1].count, items[size - 1].bucket, WeightBefore(size)};
  }

  void Visit(std::int64_t begin, std::int64_t end, RankTree::Visitor visit) const {
    for (std::size_t i = 0; i < size && end > 0; ++i) {
      RankItem item = items[i];
      const std::int64_t from = std::max<std::int64_t>(begin, 0);
      const std::int64_t to = std::min<std::int64_t>(end, item.weight);
      begin -= item.weight;
      end -= item.weight;
      if (from >= to) continue;
      if (children.empty()) {
        item.weight = static_cast<std::int32_t>(to - from);
        visit(item, from);
      } else {
        children[i]->Visit(from, to, visit);
      }
    }
  }

  void Prefetch() const {
    __builtin_prefetch(this);
    for (std::size_t i = 3; i < kNodeItems; i += 4) __builtin_prefetch(&items[i]);
  }

  std::vector<RankNode*>::iterator ChildAt(std::size_t slot) {
    return children.begin() + static_cast<std::ptrdiff_t>(slot);
  }

  std::size_t size = 0;
  std::vector<RankNode*> children;  // None in a leaf.
  std::array<RankItem, kNodeItems> items;
};

// Where each operation of a group went, by level and lane.
struct RankTree::Paths {
  std::array<std::array<RankNode*, kLanes>, kMaxLevels> nodes;
  std::array<std::array<std::size_t, kLanes>, kMaxLevels> slots;
};

RankTree::RankTree() : root_(nodes_.Take()) {}
RankTree::~RankTree() = default;

void RankTree::Add(const BucketOrder& order, std::span<const RankItem> changes) {
  Paths paths;
  while (!changes.empty()) {
    const auto group = changes.first(std::min(changes.size(), kLanes));
    Descend(order.labels(), group, paths, 0);
    std::bitset<kLanes> spoiled;
    for (std::size_t lane = 0; lane < group.size(); ++lane) {
      if (spoiled[lane]) Descend(order.labels(), group.subspan(lane, 1), paths, lane);
      const std::optional<std::size_t> level = AddAtLeaf(order.labels(), group[lane], paths, lane);
      for (std::size_t later = lane + 1; level && later < group.size(); ++later) {
        if (*level == 0 || paths.nodes[*level][later] == paths.nodes[*level][lane]) {
          spoiled.set(later);
        }
      }
    }
    changes = changes.subspan(group.size());
  }
}

void RankTree::WeighBefore(const BucketOrder& order, std::span<RankItem> queries) const {
  Paths paths;
  while (!queries.empty()) {
    const auto group = queries.first(std::min(queries.size(), kLanes));
    Descend(order.labels(), group, paths, 0);
    for (std::size_t lane = 0; lane < group.size(); ++lane) {
      group[lane].weight = 0;
      for (std::size_t level = 0; level <= leaf_level_; ++level) {
        group[lane].weight += paths.nodes[level][lane]->WeightBefore(paths.slots[level][lane]);
      }
    }
    queries = queries.subspan(group.size());
  }
}

void RankTree::Visit(std::int64_t begin, std::int64_t end, Visitor visit) const {
  root_->Visit(begin, end, visit);
}

void RankTree::PrefetchRoot() const { root_->Prefetch(); }

void RankTree::Descend(const std::uint64_t* labels, std::span<const RankItem> group, Paths& paths,
                       std::size_t first_lane) const {
  const std::size_t end = first_lane + group.size();
  std::array<SortKey, kLanes> targets;
  std::array<const RankItem*, kLanes> at;
  for (std::size_t lane = first_lane; lane < end; ++lane) {
    targets[lane] = SortKeyOf(labels, group[lane - first_lane]);
    paths.nodes[0][lane] = root_;
    at[lane] = root_->items.data();
  }
  for (std::size_t level = 0;; ++level) {
    for (std::size_t step = kNodeItems / 2; step > 0; step /= 2) {
      for (std::size_t lane = first_lane; lane < end; ++lane) {
        const bool less = SortKeyOf(labels, at[lane][step - 1]) < targets[lane];
        at[lane] += step & -static_cast<std::size_t>(less);
      }
    }
    for (std::size_t lane = first_lane; lane < end; ++lane) {
      const RankNode& node = *paths.nodes[level][lane];
      std::size_t& slot = paths.slots[level][lane] = at[lane] - node.items.data();
      if (level == leaf_level_) continue;
      slot = std::min(slot, node.size - 1);
      paths.nodes[level + 1][lane] = node.children[slot];
    }
    if (level == leaf_level_) return;
    // Apart from the loop above, so that its cache misses overlap.
    for (std::size_t lane = first_lane; lane < end; ++lane) {
      at[lane] = paths.nodes[level + 1][lane]->items.data();
      paths.nodes[level + 1][lane]->Prefetch();
    }
  }
}

std::optional<std::size_t> RankTree::AddAtLeaf(const std::uint64_t* labels, const RankItem& change,
                                               const Paths& paths, std::size_t lane) {
  RankNode& leaf = *paths.nodes[leaf_level_][lane];
  // Earlier lanes may have shifted the leaf's items since the descent.
  const SortKey target = SortKeyOf(labels, change);
  std::size_t slot = paths.slots[leaf_level_][lane];
  while (slot > 0 && SortKeyOf(labels, leaf.items[slot - 1]) >= target) --slot;
  while (SortKeyOf(labels, leaf.items[slot]) < target) ++slot;

  for (std::size_t level = 0; level < leaf_level_; ++level) {
    paths.nodes[level][lane]->items[paths.slots[level][lane]].weight += change.weight;
  }
  RankItem& item = leaf.items[slot];
  if (item.count != change.count || item.bucket != change.bucket) {
    TALLY_CHECK(change.weight > 0);
    leaf.Insert(slot, change);
    return slot + 1 == leaf.size || leaf.size == kNodeItems ? Repair(paths, lane) : std::nullopt;
  }
  item.weight += change.weight;
  if (item.weight > 0) return std::nullopt;
  leaf.Erase(slot);
  return slot == leaf.size || leaf.size < kSparseItems ? Repair(paths, lane) : std::nullopt;
}

// An inner item is kept exact, and not merely a bound, since the id of its bucket may be reused.
std::optional<std::size_t> RankTree::Repair(const Paths& paths, std::size_t lane) {
  std::optional<std::size_t> reshaped;
  for (std::size_t level = leaf_level_; level-- > 0;) {
    RankNode& node = *paths.nodes[level][lane];
    const std::size_t slot = paths.slots[level][lane];
    if (node.Mend(slot, nodes_)) {
      reshaped = level;
    } else if (slot + 1 < node.size) {
      return reshaped;
    }
  }
  if (root_->size == kNodeItems) {
    TALLY_CHECK(leaf_level_ + 1 < kMaxLevels);
    RankNode* const below = std::exchange(root_, nodes_.Take());
    root_->Adopt(0, below);
    ++leaf_level_;
    root_->Mend(0, nodes_);
    return 0;
  }
  for (; leaf_level_ > 0 && root_->size == 1; --leaf_level_) {
    RankNode* const above = std::exchange(root_, root_->children[0]);
    above->Erase(0);
    nodes_.GiveBack(above);
    reshaped = 0;
  }
  return reshaped;
}

}  // namespace tally::ranked
