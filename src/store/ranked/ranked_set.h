// A set of counters in memory, which can be read by key, in key order and by rank.
//
// Counters lie in buckets, each a short run of the key order. A hash index finds a key's bucket.
// The ranking is kept only to the bucket: a tree weighs each pair of count and bucket, and ties
// inside one bucket are told apart when someone asks. So an increment compares no strings and moves
// no key, and equal counts share one item of the tree.
#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "core/records.h"
#include "store/ranked/bucket.h"
#include "store/ranked/bucket_directory.h"
#include "store/ranked/bucket_order.h"
#include "store/ranked/key_index.h"
#include "store/ranked/pool.h"
#include "store/ranked/rank_tree.h"
#include "store/store.h"

namespace tally::ranked {

struct CounterWrite {
  std::uint32_t set = 0;       // An index into the sets that it is written to.
  std::string_view key;        // At most kMaxKeyBytes.
  std::optional<Count> count;  // None: the counter is removed.
  // Saves a search: 0, or what a read of this key in this very set gave, however much came between.
  std::uint64_t hint = 0;
};

// Any number of threads may read, or one may write. Between a write and the next read, the writer
// calls Settle().
class RankedSet {
 public:
  explicit RankedSet(std::size_t expected_size = 0);

  // The total wraps, so it is right whenever the true sum fits.
  [[nodiscard]] Summary summary() const { return {static_cast<Count>(total_), size_}; }
  // Whether this many more counters are sure to fit.
  [[nodiscard]] bool HasRoomFor(std::size_t counters) const;

  // Fills in `exists`, `count` and `hint`. A null set is empty.
  static void Read(std::span<const RankedSet* const> sets, std::span<CounterRead> reads);
  [[nodiscard]] Page ReadPage(const PageQuery& query) const;
  void ReadPositions(Ties ties, std::span<PositionRead> positions) const;
  // Visits the counters from this key on, in ascending order, for as long as `visit` agrees.
  void Scan(std::string_view from, absl::FunctionRef<bool(std::string_view, Count)> visit) const;

  // Writes in order, and settles all the sets.
  static void Write(std::span<RankedSet* const> sets, std::span<const CounterWrite> writes);
  void Write(std::string_view key, std::optional<Count> count) { WriteAt(Locate(key), key, count); }
  void Settle();

  // Ranking each counter once, in key order, is far cheaper than following many writes. Pause while
  // the set is empty, and read nothing by rank until it has resumed.
  void PauseRanking() { ranking_paused_ = true; }
  void ResumeRanking();

 private:
  struct Place {
    BucketId bucket = kNoBucket;
    std::size_t slot = 0;
  };

  // A hint is a place and its bucket's stamp, and holds for as long as the stamp does.
  [[nodiscard]] std::uint64_t HintOf(Place place) const {
    return std::uint64_t{buckets_[place.bucket]->stamp()} << 32U | place.bucket << 8U | place.slot;
  }
  static Place PlaceOf(std::uint64_t hint) {
    return {static_cast<BucketId>(hint) >> 8U, hint & 0xFFU};
  }
  static void ReadGroup(std::span<const RankedSet* const> sets, std::span<CounterRead> reads);
  static void WriteGroup(std::span<RankedSet* const> sets, std::span<const CounterWrite> writes);

  [[nodiscard]] bool Holds(Place place, std::string_view key) const {
    return buckets_[place.bucket]->Holds(place.slot, key);
  }
  // Where the key is, or kNoBucket.
  [[nodiscard]] Place Find(std::string_view key, std::uint64_t hash) const;
  // Where the key is or would be.
  [[nodiscard]] Place Locate(std::string_view key) const;
  // How many counters have a lower count, or the same and an earlier place.
  [[nodiscard]] std::int64_t CountBelow(Count count, Place place) const;

  void WriteAt(Place place, std::string_view key, std::optional<Count> count);
  void Update(Place place, std::string_view key, std::optional<Count> count);
  void Insert(Place place, std::string_view key, Count count);
  void Erase(Place place, std::string_view key);
  // Makes room in a full bucket, and gives what has become of the place.
  Place Split(Place place);
  void Weigh(Count count, BucketId bucket, std::int32_t weight);

  std::vector<Bucket*> buckets_;  // By id. One whose id is free stays, empty, with its stamp.
  KeyIndex index_;
  BucketOrder order_;
  RankTree ranks_;
  std::vector<RankItem> unranked_;  // Changes on their way to `ranks_`.
  bool ranking_paused_ = false;
  std::uint64_t total_ = 0;
  std::int64_t size_ = 0;
  BucketDirectory directory_{BucketOrder::kFirst};
  Pool<Bucket> pool_;
};

}  // namespace tally::ranked
