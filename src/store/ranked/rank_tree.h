// A B+tree that knows how many counters of each bucket have each count, in ascending order of count
// and then of bucket. An inner node holds the greatest item and the summed weight of each child.
// Operations come in groups, which descend in step so that their cache misses overlap.
#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <optional>
#include <span>

#include "core/count.h"
#include "store/ranked/bucket.h"
#include "store/ranked/bucket_order.h"
#include "store/ranked/pool.h"

namespace tally::ranked {

struct RankItem {
  Count count = 0;
  BucketId bucket = kNoBucket;  // In a query, kNoBucket stands after every bucket.
  std::int32_t weight = 0;
};

struct RankNode;

// Every call takes the same order, from which no bucket may be erased while it has any weight.
class RankTree {
 public:
  RankTree();
  ~RankTree();

  // Adds each weight, in turn, to that of its count and bucket. None may fall below 0.
  void Add(const BucketOrder& order, std::span<const RankItem> changes);

  // Sets the weight of each query to the summed weight of the items before it.
  void WeighBefore(const BucketOrder& order, std::span<RankItem> queries) const;

  // Visits the items that cover the positions [begin, end), each with its weight cut down to the
  // part inside, and with how much of it lies before `begin`.
  using Visitor = absl::FunctionRef<void(const RankItem& item, std::int64_t skipped)>;
  void Visit(std::int64_t begin, std::int64_t end, Visitor visit) const;

  void PrefetchRoot() const;

 private:
  struct Paths;

  void Descend(const std::uint64_t* labels, std::span<const RankItem> group, Paths& paths,
               std::size_t first_lane) const;
  // Both give the level of the highest node of the path whose children were rearranged, if any.
  // That spoils every path through it.
  std::optional<std::size_t> AddAtLeaf(const std::uint64_t* labels, const RankItem& change,
                                       const Paths& paths, std::size_t lane);
  std::optional<std::size_t> Repair(const Paths& paths, std::size_t lane);

  Pool<RankNode> nodes_;
  RankNode* root_;
  std::size_t leaf_level_ = 0;
};

}  // namespace tally::ranked
