// Reads through a server that has cached a board which another server then changes.
#include "engine/testing/test_server.h"

namespace tally {
namespace {

class FirstMerge : public testing::Test {
 protected:
  static constexpr StoreTraits kShared = {.shared = true, .catalog_age = absl::Seconds(1)};

  void SetUp() override {
    merger.Do("b", ConfigureBoard{R"({"windows": ["day"]})"});
    merger.Do("b", Increment{"old", 2});
    merger.Do("b", Increment{"new", 3});
    EXPECT_EQ(reader.CountOf("b", "old"), 2);
  }

  void MergeKeys() { merger.Do("b", Merge{"old", "new"}); }

  TestWorld world;
  std::atomic<int> reads = 0;
  TestServer merger{world, kShared};
  TestServer reader{world, kShared, {.before_read = [this] {
                      ++reads;
                      return absl::OkStatus();
                    }}};
};

TEST_F(FirstMerge, ShowsInACountAtOnce) {
  MergeKeys();
  const Result& result = reader.Do("b", ReadCount{"old"});
  EXPECT_EQ(result.count, 5);
  EXPECT_EQ(result.key, "new");
}

TEST_F(FirstMerge, ShowsInARankAtOnce) {
  MergeKeys();
  EXPECT_EQ(reader.Do("b", Rank{"old"}).position, 1);
}

TEST_F(FirstMerge, ShowsInAnIndexAtOnce) {
  MergeKeys();
  EXPECT_EQ(reader.Do("b", IndexOf{"old"}).count, 5);
}

TEST_F(FirstMerge, ShowsInAHistoryAtOnce) {
  MergeKeys();
  EXPECT_EQ(reader.Do("b", ReadHistory{"old"}).As<History>().back().count, 5);
}

TEST_F(FirstMerge, IsLookedForOnceAndOnlyWhenKeysAreMissing) {
  reads = 0;
  reader.Run({{"b", ReadCount{"old"}}, {"b", ReadCount{"new"}}});
  EXPECT_EQ(reads.exchange(0), 1);
  reader.Run({{"b", ReadCount{"x"}}, {"b", ReadCount{"y"}}});
  EXPECT_EQ(reads, 2);
}

}  // namespace
}  // namespace tally
