#include "store/ranked/bucket_order.h"

#include <gtest/gtest.h>

namespace tally::ranked {
namespace {

constexpr int kInsertions = 20000;

void ExpectRisingLabels(const BucketOrder& order) {
  int buckets = 0;
  for (BucketId id = BucketOrder::kFirst; id != kNoBucket; id = order.next(id), ++buckets) {
    ASSERT_LT(order.labels()[id], order.labels()[order.next(id)]);
  }
  EXPECT_EQ(buckets, kInsertions + 1);
}

TEST(BucketOrder, KeepsLabelsInOrderWhenAllArriveAtOnePlace) {
  BucketOrder order;
  for (int i = 0; i < kInsertions; ++i) order.InsertAfter(BucketOrder::kFirst);
  ExpectRisingLabels(order);
}

TEST(BucketOrder, KeepsLabelsInOrderWhenEachFollowsTheLastInTheMiddle) {
  BucketOrder order;
  order.InsertAfter(BucketOrder::kFirst);
  BucketId latest = BucketOrder::kFirst;
  for (int i = 1; i < kInsertions; ++i) latest = order.InsertAfter(latest);
  ExpectRisingLabels(order);
}

TEST(BucketOrder, ReusesAFreedId) {
  BucketOrder order;
  const BucketId freed = order.InsertAfter(BucketOrder::kFirst);
  const BucketId kept = order.InsertAfter(freed);
  order.Erase(freed);
  EXPECT_EQ(order.next(BucketOrder::kFirst), kept);
  EXPECT_EQ(order.InsertAfter(kept), freed);
  EXPECT_EQ(order.last(), freed);
}

}  // namespace
}  // namespace tally::ranked
