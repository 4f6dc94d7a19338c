// Several servers on one database, over a network that loses, delays and aborts commits. A server
// may run in the middle of another's call, and everything follows from the seed.
#include <gtest/gtest.h>

#include <algorithm>
#include <deque>
#include <random>
#include <utility>

#include "store/google/chores.h"
#include "store/google/lookup.h"
#include "store/google/ranking.h"
#include "store/google/roll_up.h"
#include "store/google_testing/memory_database.h"
#include "store/google_testing/plan.h"
#include "testing/runs.h"

namespace tally::google {
namespace {

constexpr int kServers = 3;
constexpr auto kKeys = std::to_array({"a", "b", "c"});

class Simulation {
 public:
  explicit Simulation(std::uint64_t seed)
      : random_(seed),
        context_{.database = database_,
                 .layout = {seed % 2 == 0 ? Mode::kFirestore : Mode::kDatastore},
                 .environment = {[this] { return database_.now(); }, [this] { return random_(); }}},
        app_adds_(seed % 8 == 0) {
    // Both boards lie on the same documents. Views only ever rise.
    for (const char* board : {"likes", "views"}) {
      const Placement placement = {"Video/{key}", board, "Totals/all", true};
      sets_.push_back(
          {board, 7, "", seed % 3 == 2 ? nullptr : std::make_shared<Placement>(placement)});
    }
    sets_.push_back({"likes", 7, "d2026-10-24"});
    app_adds_ &= sets_[0].placement != nullptr;
    for (int i = 0; i < kServers; ++i) servers_[i].writer.id = i + 1;
    Plan mapping(context_, servers_[0].writer, {{sets_[0], "a", 0}, {sets_[1], "a", 0}});
    EXPECT_TRUE(mapping.Read().ok() && mapping.Commit().outcome == Outcome::kApplied);
    Account(mapping.batch());
    database_.on_commit = [this](std::span<const Write> writes) { return Transmit(writes); };
    database_.on_read = [this] {
      Interleave(10);
      return Chance(2) ? Error(ErrorCode::kUnavailable, "no reply") : absl::OkStatus();
    };
  }

  void Run() {
    for (int step = 0; step < 80 && !testing::Test::HasFailure(); ++step) Act();
    faulty_ = false;
    while (!late_.empty()) DeliverLate();
    for (const Record& record : records_) {
      if (record.outcome != Outcome::kUnknown) {
        EXPECT_EQ(record.applied, record.outcome == Outcome::kApplied);
      }
    }
    for (int i = 0; i < 2 && app_adds_; ++i) EXPECT_TRUE(Recount(sets_[i]).ok());
    Settle();
    for (std::size_t set = 0; set < sets_.size(); ++set) Check(set);
  }

  [[nodiscard]] std::ptrdiff_t applied() const {
    return std::ranges::count(records_, true, &Record::applied);
  }

 private:
  struct Server {
    Writer writer;
    bool busy = false;
  };

  // One batch, and what really became of it.
  struct Record {
    std::unique_ptr<Plan> plan;
    Outcome outcome = Outcome::kUnknown;
    bool applied = false;
  };

  struct Packet {
    std::vector<Write> writes;
    Record* record;
  };

  std::uint64_t Below(std::uint64_t bound) { return random_() % bound; }
  bool Chance(std::uint64_t percent) { return faulty_ && Below(100) < percent; }

  void Interleave(std::uint64_t percent) {
    if (depth_ >= 3 || !Chance(percent)) return;
    Record* const sending = std::exchange(sending_, nullptr);
    ++depth_;
    Act();
    --depth_;
    sending_ = sending;
  }

  void Act() {
    database_.Advance(absl::Milliseconds(Below(10) == 0 ? Below(2500) : Below(250)));
    const std::uint64_t choice = Below(100);
    if (choice < 55) {
      RunBatch(servers_[Below(kServers)]);
    } else if (choice < 75) {
      const std::vector<std::string> boards = {"likes", "views"};
      RollUp(context_, std::span(boards).subspan(Below(2)), {Chance(30), Chance(30), Chance(10)})
          .IgnoreError();
    } else if (choice < 90) {
      DeliverLate();
    } else if (choice < 93) {
      Recount(sets_[Below(2)]).IgnoreError();
    } else {
      ActAsApp();
    }
  }

  absl::Status Recount(const SetName& set) {
    return RecountSet(context_, set, [](int failures) { return failures < 4; });
  }

  void RunBatch(Server& server) {
    if (server.busy) return;
    server.busy = true;
    std::vector<Step> steps;
    const bool exclusive = Chance(12);
    for (const char* key : kKeys) {
      if (Chance(50)) steps.push_back({sets_[1], key, 1});
      const auto kind = static_cast<CounterChange::Kind>(exclusive ? Below(3) : 0);
      if (Chance(50)) steps.push_back({sets_[0], key, static_cast<Count>(Below(4)) - 1, kind});
      if (Chance(30)) steps.push_back({sets_[2], key, Chance(50) ? 1 : -1});
    }
    std::vector<MarkName> toggles;
    const bool has_view =
        std::ranges::any_of(steps, [](const Step& s) { return s.set.board == "views"; });
    if (!has_view || Chance(20)) toggles.push_back({MarkKind::kGift, "likes", 7, "a", "user"});

    Record& record = records_.emplace_back();
    record.plan = std::make_unique<Plan>(context_, server.writer, steps, toggles);
    if (record.plan->Read().ok()) {
      // A server that stops resending has been killed.
      do {
        sending_ = &record;
        record.outcome = record.plan->Commit().outcome;
        sending_ = nullptr;
      } while (record.outcome == Outcome::kUnknown && Chance(85));
    }
    server.busy = false;
  }

  // The app edits its documents, and an old version of it still adds to shards.
  void ActAsApp() {
    const std::string key = kKeys[Below(kKeys.size())];
    const Path video = Path().Child("Video", key);
    Write write = {.path = video, .fields = {{"title", Value::Text(std::to_string(random_()))}}};
    if (app_adds_ && counts_[1].contains(key)) {
      write.path = video.Child("shards", std::to_string(Below(8)));
      const Document* shard = database_.Find(write.path);
      const Count before = shard == nullptr ? 0 : shard->Integer("views").value_or(0);
      write.fields = {{"views", Value::Integer(before + 1)}};
      ++counts_[1][key];
    }
    database_.Apply({&write, 1});
  }

  CommitResult Transmit(std::span<const Write> writes) {
    // A fence or a pause is one write of book-keeping, and any batch has more.
    Packet packet = {{writes.begin(), writes.end()}, writes.size() > 1 ? sending_ : nullptr};
    Interleave(35);
    if (Chance(8)) return {Outcome::kConflict};
    if (Chance(5)) return {Outcome::kUnknown};
    if (Chance(15)) {
      late_.push_back(std::move(packet));
      return {Outcome::kUnknown};
    }
    const bool applied = Deliver(packet);
    if (Chance(10)) return {Outcome::kUnknown};
    return {applied ? Outcome::kApplied : Outcome::kConflict};
  }

  void DeliverLate() {
    if (late_.empty()) return;
    std::swap(late_[Below(late_.size())], late_.back());
    Deliver(late_.back());
    late_.pop_back();
  }

  bool Deliver(const Packet& packet) {
    if (!database_.Apply(packet.writes)) return false;
    if (packet.record != nullptr) {
      EXPECT_FALSE(std::exchange(packet.record->applied, true)) << "a batch was applied twice";
      Account(packet.record->plan->batch());
    }
    const SetLayout views = *SetLayout::Of(context_.layout, sets_[1]);
    for (const char* key : kKeys) ExpectRising(*views.DocumentOf(key), views.field());
    if (views.total_document()) ExpectRising(*views.total_document(), "views");
    return true;
  }

  void Account(const Batch& batch) {
    for (const CounterChange& change : batch.counters) {
      const SetName& set = batch.sets[change.set];
      const std::size_t index = !set.period.empty() ? 2 : (set.board == "views" ? 1 : 0);
      Count& count = counts_[index][std::string(change.key)];
      if (change.kind != CounterChange::Kind::kAdd) {
        EXPECT_EQ(count, change.before) << "an exclusive batch overlapped another";
      }
      count += change.after - change.before;
      if (change.kind == CounterChange::Kind::kRemove)
        counts_[index].erase(std::string(change.key));
    }
    for (const MarkChange& change : batch.marks) {
      EXPECT_NE(std::exchange(given_, change.mark.has_value()), change.mark.has_value());
    }
  }

  void ExpectRising(const Path& path, std::string_view field) {
    const Document* document = database_.Find(path);
    const Count shown = document == nullptr ? 0 : document->Integer(field).value_or(0);
    EXPECT_GE(shown, std::exchange(shown_[path], shown)) << "an older sum overwrote a newer one";
  }

  void Settle() {
    const std::vector<std::string> boards = {"likes", "views"};
    for (int round = 0; round < 4; ++round) {
      database_.Advance(absl::Seconds(3));
      const std::int64_t writes = database_.bill().writes;
      ASSERT_TRUE(RollUp(context_, boards, {}).ok());
      if (round == 3) {
        EXPECT_EQ(database_.bill().writes, writes) << "it never goes idle";
      }
    }
  }

  void Check(std::size_t index) {
    const SetName& set = sets_[index];
    SCOPED_TRACE(set.board + set.period);
    std::map<std::string, Count> expected = counts_[index];
    if (!set.period.empty())
      std::erase_if(expected, [](const auto& item) { return item.second == 0; });
    Summary sum = {.size = std::ssize(expected)};
    for (const auto& [key, count] : expected) {
      sum.total += count;
      CounterRead read = {.key = key};
      ASSERT_TRUE(LookUpToRead(context_, {.sets = {&set, 1}, .counters = {&read, 1}}).ok());
      EXPECT_EQ(read.count, count) << key;
    }
    std::map<std::string, Count> ranked;
    const absl::StatusOr<Page> page = Ranking::Of(context_, set)->ReadPage({.limit = 10});
    for (const Entry& entry : page->entries) ranked[entry.key] = entry.count;
    EXPECT_EQ(ranked, expected);

    SummaryRead read;
    ASSERT_TRUE(LookUpToRead(context_, {.sets = {&set, 1}, .summaries = {&read, 1}}).ok());
    EXPECT_EQ(read.summary.total, sum.total);
    EXPECT_EQ(read.summary.size, sum.size);
    if (set.placement) {
      EXPECT_EQ(database_.Find(Path().Child("Totals", "all"))->Integer(set.board), sum.total);
    }
  }

  std::mt19937_64 random_;
  MemoryDatabase database_;
  const Context context_;
  bool app_adds_;
  bool faulty_ = true;
  int depth_ = 0;
  std::vector<SetName> sets_;
  std::array<Server, kServers> servers_;
  std::deque<Record> records_;
  Record* sending_ = nullptr;
  std::vector<Packet> late_;

  std::array<std::map<std::string, Count>, 3> counts_;
  bool given_ = false;
  std::map<Path, Count> shown_;
};

TEST(GoogleSimulation, LosesNothingAndDoublesNothing) {
  const std::uint64_t first = TestSeed();
  const std::size_t runs = Rounds(48, 3000);
  std::size_t applied = 0;
  for (std::size_t run = 0; run < runs && !HasFailure(); ++run) {
    SCOPED_TRACE(fmt::format("TALLY_SEED={}", first + run));
    Simulation simulation(first + run);
    simulation.Run();
    applied += simulation.applied();
  }
  EXPECT_GT(applied, 5 * runs);
}

}  // namespace
}  // namespace tally::google
