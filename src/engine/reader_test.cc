// Reads through a server that has cached a board which another server then changes.
#include "engine/testing/test_server.h"

namespace tally {
namespace {

class StaleBoard : public testing::Test {
 protected:
  static constexpr StoreTraits kShared = {.shared = true, .catalog_age = absl::Seconds(1)};

  void SetUp() override {
    writer.Do("b", ConfigureBoard{R"({"windows": ["day"]})"});
    writer.Do("b", Increment{"old", 2});
    writer.Do("b", Increment{"new", 3});
    EXPECT_EQ(reader.CountOf("b", "old"), 2);
  }

  void MergeKeys() { writer.Do("b", Merge{"old", "new"}); }

  TestWorld world;
  std::atomic<int> reads = 0;
  TestServer writer{world, kShared};
  TestServer reader{world, kShared, {.before_read = [this] {
                      ++reads;
                      return absl::OkStatus();
                    }}};
};

TEST_F(StaleBoard, ShowsAFirstMergeInACount) {
  MergeKeys();
  const Result& result = reader.Do("b", ReadCount{"old"});
  EXPECT_EQ(result.count, 5);
  EXPECT_EQ(result.key, "new");
}

TEST_F(StaleBoard, ShowsAFirstMergeInARank) {
  MergeKeys();
  EXPECT_EQ(reader.Do("b", Rank{"old"}).position, 1);
}

TEST_F(StaleBoard, ShowsAFirstMergeInAnIndex) {
  MergeKeys();
  EXPECT_EQ(reader.Do("b", IndexOf{"old"}).count, 5);
}

TEST_F(StaleBoard, ShowsAFirstMergeInAHistory) {
  MergeKeys();
  EXPECT_EQ(reader.Do("b", ReadHistory{"old"}).As<History>().back().count, 5);
}

TEST_F(StaleBoard, NeverLooksEmptyAfterItIsRefilledInOneCommit) {
  for (const Action& read :
       std::vector<Action>{ReadCount{"a"}, ReadTotal{}, ReadBoard{}, Top{}, Rank{"a"}, Range{},
                           IndexOf{"a"}, ReadHistory{}, ListCounters{}}) {
    writer.Run({{"b", DeleteBoard{.keep_settings = true}}, {"b", Increment{"a"}}});
    EXPECT_TRUE(reader.Do("b", read).existed) << read.index();
  }
}

TEST_F(StaleBoard, IsCheckedOnceAndOnlyWhenKeysAreMissing) {
  reads = 0;
  reader.Run({{"b", ReadCount{"old"}}, {"b", ReadCount{"new"}}});
  EXPECT_EQ(reads.exchange(0), 1);
  reader.Run({{"b", ReadCount{"x"}}, {"b", ReadCount{"y"}}});
  EXPECT_EQ(reads, 2);
}

}  // namespace
}  // namespace tally
