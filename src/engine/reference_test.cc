// Seeded random histories, in which every read is held against a plain list of what was counted.
#include <algorithm>
#include <set>

#include "engine/testing/test_server.h"
#include "testing/runs.h"

namespace tally {
namespace {

using Unit = Window::Unit;

struct Hit {
  std::string key;
  absl::CivilDay day;
  Count amount;
  std::string user;
};

class Reference : public testing::Test {
 protected:
  int Pick(int least, int most) { return std::uniform_int_distribution(least, most)(random); }
  std::string AnyKey() { return "k" + std::to_string(Pick(0, Pick(0, keys))); }
  absl::CivilDay Today() { return absl::ToCivilDay(world.now(), absl::UTCTimeZone()); }

  std::string Resolved(std::string key) {
    while (aliases.contains(key)) key = aliases[key];
    return key;
  }

  static bool Holds(const WindowAt& window, absl::CivilDay day) {
    const absl::CivilDay at = *window.at;
    switch (window.window.unit) {
      case Unit::kDay:
        return day == at;
      case Unit::kWeek:
        return absl::NextWeekday(day, absl::Weekday::monday) ==
               absl::NextWeekday(at, absl::Weekday::monday);
      case Unit::kMonth:
        return absl::CivilMonth(day) == absl::CivilMonth(at);
      default:
        return day <= at && day > at - window.window.days;
    }
  }

  std::map<std::string, Count> CountsIn(const WindowAt& window) {
    if (!window.at) return all_time;
    std::map<std::string, Count> counts;
    for (const Hit& hit : hits) counts[hit.key] += Holds(window, hit.day) ? hit.amount : 0;
    std::erase_if(counts, [](const auto& counter) { return counter.second == 0; });
    return counts;
  }

  std::vector<RankedItem> RankingIn(const WindowAt& window) {
    std::vector<RankedItem> items;
    for (const auto& [key, count] : CountsIn(window)) {
      if (!hidden.contains(key)) items.push_back({0, key, count});
    }
    std::ranges::sort(items, [](const RankedItem& a, const RankedItem& b) {
      return std::tie(a.count, a.key) > std::tie(b.count, b.key);
    });
    for (RankedItem& item : items) {
      item.rank = 1 + (std::ranges::find(items, item.count, &RankedItem::count) - items.begin());
    }
    return items;
  }

  void CountHit(const std::string& asked, Count by, const std::string& user) {
    const std::string key = Resolved(asked);
    const absl::Time time = world.now() - absl::Hours(24) * Pick(0, 3);
    const Increment increment{.key = asked,
                              .by = by,
                              .user = user.empty() ? OptionalText() : user,
                              .time = absl::ToUnixSeconds(time)};
    hits.push_back({key, absl::ToCivilDay(time, absl::UTCTimeZone()), by, user});
    ASSERT_EQ(server.Do("b", increment).count, all_time[key] += by);
  }

  void MergeKeys(const std::string& from, const std::string& asked_into) {
    const std::string into = Resolved(asked_into);
    if (aliases.contains(from) || from == into) return;
    server.Do("b", Merge{from, asked_into});
    aliases[from] = into;
    for (Hit& hit : hits) hit.key = Resolved(hit.key);
    if (const auto moved = all_time.extract(from)) all_time[into] += moved.mapped();
  }

  void Hide() {
    hidden.clear();
    std::string list;
    for (int i = Pick(0, 2) * 9; i > 0; --i) list += ",\"" + *hidden.insert(AnyKey()).first + '"';
    server.Do("b", ConfigureBoard{"{\"hidden\": [" + list.erase(0, 1) + "]}"});
  }

  void Write() {
    const std::string key = AnyKey();
    const int choice = Pick(0, 199);
    if (choice < 4) {
      all_time[Resolved(key)] = Pick(-3, 20);
      server.Do("b", SetCount{.key = key, .count = all_time[Resolved(key)]});
    } else if (choice < 8) {
      server.Do("b", DeleteKey{key});
      aliases.erase(key);
      all_time.erase(key);
      std::erase_if(hits, [&](const Hit& hit) { return hit.key == key; });
    } else if (choice < 11) {
      MergeKeys(key, AnyKey());
    } else if (choice < 12) {
      Hide();
    } else if (choice < 13) {
      world.Advance(absl::Hours(15));
    } else {
      const int by = Pick(-1, 3);
      CountHit(key, by, by > 0 && choice < 60 ? "u" + std::to_string(Pick(0, 3)) : "");
    }
  }

  void CheckPoints(const WindowAt& window) {
    std::map<std::string, Count> counts = CountsIn(window);
    Count total = 0;
    for (const auto& [key, count] : counts) total += count;
    ASSERT_EQ(server.TotalOf("b", window), total);
    const std::string key = AnyKey();
    Count mine = 0;
    for (const Hit& hit : hits)
      mine += hit.key == Resolved(key) && hit.user == "u1" ? hit.amount : 0;
    const Result& read = server.Do("b", ReadCount{key, "u1", window});
    ASSERT_EQ(read.count, counts[Resolved(key)]);
    ASSERT_EQ(read.mine, mine);
  }

  void CheckPages(const WindowAt& window, std::vector<RankedItem> expected) {
    if (window.window.unit == Unit::kRolling && expected.size() > 100) expected.resize(100);
    std::vector<RankedItem> items;
    std::string cursor;
    do {
      const Top top{window, static_cast<std::size_t>(Pick(1, 150)), cursor};
      const Ranking& page = server.Do("b", top).As<Ranking>();
      items.insert(items.end(), page.items.begin(), page.items.end());
      cursor = page.next;
    } while (!cursor.empty());
    ASSERT_EQ(items, expected);
  }

  void CheckRank(const WindowAt& window, const std::vector<RankedItem>& ranking) {
    const std::string key = AnyKey();
    const int around = Pick(0, 3);
    const Result& result = server.Do("b", Rank{key, window, static_cast<std::size_t>(around)});
    const auto own = std::ranges::find(ranking, Resolved(key), &RankedItem::key);
    ASSERT_EQ(result.position, own == ranking.end() ? 0 : own->rank);
    if (own == ranking.end()) return;
    ASSERT_EQ(result.As<Ranking>().items,
              std::vector(std::ranges::prev(own, around, ranking.begin()),
                          std::ranges::next(own, around + 1, ranking.end())));
  }

  void CheckIndexes(std::vector<RankedItem> ranking) {
    const bool descending = Pick(0, 1) == 1;
    if (!descending) std::ranges::reverse(ranking);
    const int size = static_cast<int>(ranking.size());
    if (size == 0) return;
    const int start = Pick(0, size - 1);
    const int stop = Pick(start, size - 1);
    ASSERT_EQ(server.Do("b", IndexOf{ranking[start].key, descending}).position, start);
    const Range range{start - size * Pick(0, 1), stop - size * Pick(0, 1), descending};
    const auto& items = server.Do("b", range).As<Ranking>().items;
    ASSERT_TRUE(std::ranges::equal(items, std::span(ranking).subspan(start, stop - start + 1), {},
                                   &RankedItem::key, &RankedItem::key));
  }

  void Check() {
    const std::array<Window, 5> windows = {
        {{}, {Unit::kDay}, {Unit::kWeek}, {Unit::kMonth}, {Unit::kRolling, 3}}};
    for (const Window kind : windows) {
      WindowAt window{kind};
      if (kind.unit != Unit::kAllTime) window.at = Today() - Pick(0, 1);
      const std::vector<RankedItem> ranking = RankingIn(window);
      CheckPoints(window);
      CheckPages(window, ranking);
      if (kind.unit != Unit::kRolling) CheckRank(window, ranking);
      if (kind.unit == Unit::kAllTime) CheckIndexes(ranking);
    }
  }

  void RunHistory(int key_count, std::size_t checks, int writes_between) {
    keys = key_count;
    server.Do("b", ConfigureBoard{R"({"windows": ["day", "week", "month", "3d"]})"});
    for (std::size_t check = 0; check < checks && !HasFailure(); ++check) {
      for (int write = 0; write < writes_between; ++write) Write();
      Check();
    }
  }

  std::mt19937_64 random{TestSeed()};
  TestWorld world;
  TestServer server{world};
  int keys = 0;
  std::vector<Hit> hits;
  std::map<std::string, Count> all_time;
  std::map<std::string, std::string> aliases;
  std::set<std::string> hidden;
};

TEST_F(Reference, FewKeys) { RunHistory(25, Rounds(100, 3000), 10); }

TEST_F(Reference, MoreKeysThanARollingListHolds) { RunHistory(1500, Rounds(10, 150), 250); }

}  // namespace
}  // namespace tally
