#include "store/ranked/ranked_set.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <functional>
#include <limits>
#include <map>
#include <random>
#include <string>
#include <vector>

#include "testing/runs.h"

namespace tally::ranked {
namespace {

using Random = std::mt19937_64;

// How a run draws its keys and counts. `step` rises by one with each write.
struct Load {
  const char* name;
  std::function<std::string(Random&, std::size_t step)> key;
  std::function<Count(Random&, Count before)> count;
};

void PrintTo(const Load& load, std::ostream* out) { *out << load.name; }

std::string Numbered(std::size_t number) { return fmt::format("key:{:09}", number); }
std::string AnyOfMany(Random& random, std::size_t /*step*/) { return Numbered(random() % 20000); }
Count OneMore(Random& /*random*/, Count before) { return before + 1; }
Count AnyCount(Random& random, Count /*before*/) { return static_cast<Count>(random()); }

Count Extreme(Random& random, Count /*before*/) {
  using Limits = std::numeric_limits<Count>;
  return std::array{Limits::min(), Count{-1}, Count{0}, Limits::max() - 1,
                    Limits::max()}[random() % 5];
}

// Keys that are prefixes of each other, of every length, with bytes above 127.
std::string Nested(Random& random, std::size_t /*step*/) {
  std::string key(std::array{0, 0, 7, 30, 990}[random() % 5], 'p');
  for (std::size_t left = 1 + random() % 10; left > 0; --left) key += "a\xC3"[random() % 2];
  return key;
}

class RankedSetAgainstModel : public testing::TestWithParam<Load> {
 protected:
  std::vector<CounterRead> Read(const std::vector<std::string>& keys) {
    std::vector<CounterRead> reads;
    reads.reserve(keys.size());
    for (const std::string& key : keys) reads.push_back({.key = key});
    const std::array<const RankedSet*, 1> sets = {&set_};
    RankedSet::Read(sets, reads);
    for (const CounterRead& read : reads) {
      const auto found = model_.find(std::string(read.key));
      EXPECT_EQ(read.exists, found != model_.end()) << read.key;
      EXPECT_EQ(read.count, found != model_.end() ? found->second : 0) << read.key;
    }
    return reads;
  }

  // As a commit does: the hints are all taken before the first write, so some go stale.
  void Write(const std::vector<std::string>& keys, bool remove) {
    std::vector<CounterWrite> writes;
    for (const CounterRead& read : Read(keys)) {
      writes.push_back({.key = read.key, .hint = random_() % 10 == 0 ? 0 : read.hint});
      if (remove) {
        model_.erase(std::string(read.key));
      } else {
        writes.back().count = model_[std::string(read.key)] = GetParam().count(random_, read.count);
      }
    }
    RankedSet::Write(std::array{&set_}, writes);
  }

  void Grow(std::size_t writes) {
    for (const std::size_t end = step_ + writes; step_ < end;) {
      std::vector<std::string> keys(1 + random_() % (random_() % 2 == 0 ? 5 : 700));
      for (std::string& key : keys) key = GetParam().key(random_, step_++);
      Write(keys, /*remove=*/false);
    }
  }

  // Takes whole runs of keys, which empties buckets, and single ones.
  void Shrink(unsigned percent) {
    std::vector<std::string> keys;
    bool in_run = false;
    for (const auto& [key, count] : model_) {
      if (random_() % 150 == 0) in_run = random_() % 100 < percent;
      if (in_run || random_() % 100 < percent) keys.push_back(key);
    }
    if (random_() % 2 == 0) std::ranges::shuffle(keys, random_);
    Write(keys, /*remove=*/true);
    Read(keys);
  }

  void Verify() {
    std::vector<Entry> by_key;
    std::uint64_t total = 0;
    for (const auto& [key, count] : model_) {
      by_key.push_back({key, count});
      total += count;
    }
    EXPECT_EQ(set_.summary(), (Summary{static_cast<Count>(total), std::ssize(by_key)}));
    std::vector<Entry> scanned;
    set_.Scan("", [&](std::string_view key, Count count) {
      scanned.push_back({std::string(key), count});
      return true;
    });
    ASSERT_TRUE(scanned == by_key);

    ranking_ = std::move(by_key);
    std::ranges::sort(ranking_, RanksBefore);
    ASSERT_TRUE(set_.ReadPage({.limit = SIZE_MAX}).entries == ranking_);
    VerifyPositions();
    for (int i = 0; i < 60; ++i) VerifyRandomPage();
  }

  void VerifyPositions() {
    std::vector<PositionRead> positions;
    positions.reserve(ranking_.size() + 1);
    for (const Entry& entry : ranking_) positions.push_back({.key = entry.key});
    positions.push_back({.key = "absent"});
    for (const Ties ties : {Ties::kOrdered, Ties::kShared}) {
      set_.ReadPositions(ties, positions);
      std::int64_t ahead = 0;
      for (std::int64_t i = 0; i < std::ssize(ranking_); ++i) {
        if (ties == Ties::kOrdered || ranking_[i].count != ranking_[ahead].count) ahead = i;
        ASSERT_TRUE(positions[i].exists && positions[i].count == ranking_[i].count);
        ASSERT_EQ(positions[i].ahead, ahead) << ranking_[i].key;
      }
      EXPECT_FALSE(positions.back().exists);
    }
  }

  void VerifyRandomPage() {
    const std::int64_t size = std::ssize(ranking_);
    PageQuery query = {.limit = random_() % 80, .reverse = random_() % 2 == 0};
    query.placed = !query.reverse;
    std::int64_t passed = 0;
    if (size == 0 || random_() % 3 == 0) {
      passed = query.skip = static_cast<std::int64_t>(random_() % (size + 5));
    } else {
      Entry& after = query.after.emplace(ranking_[random_() % size]);
      if (random_() % 2 == 0) after.key = GetParam().key(random_, random_() % step_);
      const auto [first, end] = std::ranges::equal_range(ranking_, after, RanksBefore);
      passed = query.reverse ? ranking_.end() - first : end - ranking_.begin();
    }
    std::vector<Entry> expected;
    for (std::int64_t i = passed; i < size && expected.size() < query.limit; ++i) {
      expected.push_back(ranking_[query.reverse ? size - 1 - i : i]);
    }
    const Page page = set_.ReadPage(query);
    ASSERT_TRUE(page.entries == expected);
    if (!query.placed || expected.empty()) return;
    EXPECT_EQ(page.ahead, passed);
    const auto tied =
        std::ranges::lower_bound(ranking_, expected[0].count, std::greater(), &Entry::count);
    EXPECT_EQ(page.above, tied - ranking_.begin());
  }

  static bool RanksBefore(const Entry& a, const Entry& b) {
    return a.count != b.count ? a.count > b.count : a.key > b.key;
  }

  Random random_{TestSeed()};
  std::size_t step_ = 0;
  RankedSet set_;
  std::map<std::string, Count> model_;
  std::vector<Entry> ranking_;
};

TEST_P(RankedSetAgainstModel, AgreesAsItGrowsAndShrinks) {
  for (std::size_t round = 0; round < Rounds(1, 20) && !HasFailure(); ++round) {
    for (const std::size_t writes : {std::size_t{30}, std::size_t{1000}, Rounds(14'000, 100'000)}) {
      Grow(writes);
      Verify();
    }
    for (const unsigned percent : {30, 90, 100}) {
      Shrink(percent);
      Verify();
      Grow(1000);
      Verify();
    }
  }
}

INSTANTIATE_TEST_SUITE_P(
    Loads, RankedSetAgainstModel,
    testing::Values(
        Load{"Ties", AnyOfMany, OneMore}, Load{"DistinctCounts", AnyOfMany, AnyCount},
        Load{"ExtremeCountsAndNestedKeys", Nested, Extreme},
        Load{"Ascending", [](Random&, std::size_t step) { return Numbered(step); }, AnyCount},
        Load{"Descending", [](Random&, std::size_t step) { return Numbered(999999999 - step); },
             OneMore}),
    testing::PrintToStringParamName());

}  // namespace
}  // namespace tally::ranked
