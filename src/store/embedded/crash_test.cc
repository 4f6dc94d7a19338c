// Power cuts and failing disks, at every operation of a run that commits, checkpoints, flushes,
// compacts, moves old periods in and out of memory, retires generations and restarts.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <atomic>
#include <iostream>
#include <optional>
#include <random>
#include <set>
#include <vector>

#include "core/window.h"
#include "store/contract/reads.h"
#include "store/embedded_testing/simulated_disk.h"
#include "store/embedded_testing/test_directory.h"
#include "testing/runs.h"

namespace tally::embedded {
namespace {

using contract::Edit;
using contract::Model;

Tuning Cramped(const SimulatedDisk& disk) {
  Tuning tuning = Restless();
  tuning.checkpoint_step_bytes = 8000;
  tuning.memtable_bytes = 64 << 10;
  tuning.log_zero_bytes = 100 << 10;
  tuning.env = disk.env();
  return tuning;
}

DiskFault NoFault(DiskOperation /*operation*/) { return DiskFault::kNone; }

// A script of commits, and what the store should hold after each number of them.
class CrashTest : public testing::Test {
 protected:
  void SetUp() override {
    for (const TestDirectory* directory : {&running_, &restarted_}) {
      const SimulatedDisk disk(directory->database(), NoFault);
      ASSERT_TRUE(directory->Open(Cramped(disk)).ok());
    }
  }

  void WriteScript(std::size_t commits) {
    SetName set = {.board = "likes", .generation = 1};
    const std::string today =
        PeriodOf(Window::Unit::kDay, absl::ToCivilDay(absl::Now(), absl::UTCTimeZone()));
    for (std::size_t commit = 0; commit < commits; ++commit) {
      Edit edit = {.counters = {{clock_, "commits", 1}}};
      if (commit == 0) edit.marks.push_back({contract::BoardMark("clock"), Mark{"settings"}});
      if (commit % 11 == 10) edit.retirements.push_back({set.board, set.generation++});
      if (commit % 11 == 10 || commit == 0) {
        edit.marks.push_back({contract::BoardMark(set.board), Mark{std::to_string(commit)}});
      }
      for (const char* period : {"", "d2001-02-03", today.c_str()}) {
        AddCounters(contract::Period(set, period), edit);
      }
      // Some writes span several blocks of the log.
      edit.marks.push_back({contract::MarkOf(MarkKind::kTitle, set, std::to_string(random_() % 4)),
                            Mark{std::string(random_() % 4 == 0 ? 40000 : 10, 't')}});
      script_.push_back(edit);
      models_.push_back(models_.back());
      models_.back().Apply(edit);
    }
  }

  void AddCounters(const SetName& set, Edit& edit) {
    std::set<std::uint64_t> keys;
    for (std::size_t left = random_() % 12; left > 0; --left) keys.insert(random_() % 60);
    for (const std::uint64_t key : keys) {
      const bool remove = random_() % 5 == 0;
      edit.counters.push_back({set, fmt::format("{:.<700}", key),
                               remove ? 0 : static_cast<Count>(random_() % 5) - 1,
                               remove ? CounterChange::Kind::kRemove : CounterChange::Kind::kAdd});
    }
  }

  // What happens between commits. It may fail with the disk.
  void Meddle(EmbeddedStore& store, std::size_t commit) {
    if (commit % 3 == 1) store.RunUpkeep().IgnoreError();
    if (commit % 5 != 3) return;
    for (const contract::CounterEdit& counter : script_[commit].counters) {
      contract::Must(store.ReadPage(counter.set, {.limit = 1}));
    }
  }

  // Gives how many commits the store holds, having checked that it holds exactly those.
  std::size_t Audit(Store& store) {
    const std::size_t commits = contract::ReadSummary(store, clock_).total;
    Model& model = models_.at(commits);
    for (const auto& [id, counts] : model.sets) {
      const SetName set = {std::get<0>(id), std::get<1>(id), std::get<2>(id)};
      EXPECT_EQ(contract::ReadSummary(store, set), model.SummaryOf(set));
      EXPECT_TRUE(contract::WalkRanking(store, set, {.limit = 100}) == model.RankingOf(set));
    }
    contract::ExpectSameContents(contract::TakeSnapshot(store), model);
    return commits;
  }

  void ExpectRestartsWith(const DiskImage& image, std::size_t least, std::size_t most) {
    WriteImage(image, restarted_.database());
    const SimulatedDisk disk(restarted_.database(), NoFault);
    const auto store = restarted_.Open({.round_interval = std::nullopt, .env = disk.env()});
    ASSERT_TRUE(store.ok()) << store.status();
    EXPECT_THAT(Audit(**store), testing::AllOf(testing::Ge(least), testing::Le(most)));
  }

  const SetName clock_ = {.board = "clock", .generation = 1};
  std::mt19937_64 random_{TestSeed()};
  std::vector<Edit> script_;
  std::vector<Model> models_ = {Model()};
  TestDirectory running_;
  TestDirectory restarted_;
};

class PowerCut : public CrashTest {
 protected:
  struct Cut {
    DiskImage image;
    std::size_t acknowledged;
  };

  // Starts the store, runs the script up to `end`, and gives what a cut before each operation of
  // the disk would leave.
  std::vector<Cut> Live(std::size_t acknowledged_before, std::size_t end) {
    std::vector<Cut> cuts;
    std::atomic<std::size_t> acknowledged = acknowledged_before;
    std::mt19937_64 random(random_());
    Cut last_clean;
    const SimulatedDisk disk(running_.database(), [&](DiskOperation /*operation*/) {
      const Cut clean = {disk.AfterCleanCut(), acknowledged};
      if (clean.image != last_clean.image || clean.acknowledged != last_clean.acknowledged) {
        cuts.push_back(last_clean = clean);
      }
      cuts.push_back({disk.AfterRaggedCut(random), clean.acknowledged});
      return DiskFault::kNone;
    });
    if (const auto store = contract::Must(running_.Open(Cramped(disk)))) {
      acknowledged = contract::ReadSummary(*store, clock_).total;
      for (std::size_t commit = acknowledged; commit < end; ++commit) {
        contract::Must(contract::Commit(*store, script_[commit]));
        ++acknowledged;
        Meddle(*store, commit);
      }
    }
    return cuts;
  }
};

// Each life after the first starts from a cut, so recovery itself is cut too.
TEST_F(PowerCut, AtAnyOperationLosesNoAcknowledgedCommit) {
  constexpr std::size_t kCommitsPerLife = 8;
  const std::size_t lives = Rounds(2, 30);
  WriteScript(lives * kCommitsPerLife);
  std::size_t acknowledged = 0;
  std::size_t checked = 0;
  for (std::size_t life = 1; life <= lives; ++life) {
    const std::vector<Cut> cuts = Live(acknowledged, life * kCommitsPerLife);
    for (const Cut& cut : cuts) {
      SCOPED_TRACE(fmt::format("life {}, cut {}", life, checked++));
      ExpectRestartsWith(cut.image, cut.acknowledged, cut.acknowledged + 1);
      if (HasFailure()) return;
    }
    const Cut& next = cuts[cuts.size() - 1 - random_() % (cuts.size() / 4)];
    WriteImage(next.image, running_.database());
    acknowledged = next.acknowledged;
  }
  std::cout << checked << " cuts\n";
}

struct Failure {
  const char* name;
  DiskFault fault;
  DiskOperation operation;
  bool lasts;
};

void PrintTo(const Failure& failure, std::ostream* out) { *out << failure.name; }

class FailingDisk : public CrashTest, public testing::WithParamInterface<Failure> {
 protected:
  // Lets so many operations of the kind succeed first. Tells whether the run reached the failure.
  bool RunUntilFailure(std::int64_t successes) {
    std::atomic<bool> armed = false;
    const SimulatedDisk disk(running_.database(), [&](DiskOperation operation) {
      if (!armed || operation != GetParam().operation) return DiskFault::kNone;
      --successes;
      return successes == -1 || (successes < 0 && GetParam().lasts) ? GetParam().fault
                                                                    : DiskFault::kNone;
    });
    std::size_t applied = 0;
    std::size_t unknown = 0;
    if (const auto store = contract::Must(running_.Open(Cramped(disk)))) {
      armed = true;
      for (std::size_t commit = 0; commit < script_.size(); ++commit) {
        const CommitResult result = contract::Attempt(*store, script_[applied]).Commit();
        if (result.outcome == Outcome::kApplied) {
          EXPECT_EQ(applied++, commit) << "a write was accepted after one had failed";
          Meddle(*store, commit);
          continue;
        }
        EXPECT_EQ(CodeOf(result.cause), ErrorCode::kUnavailable);
        EXPECT_FALSE(store->Health().ok());
        if (result.outcome == Outcome::kUnknown) ++unknown;
      }
      EXPECT_EQ(Audit(*store), applied);
    }
    EXPECT_LE(unknown, 1);
    ExpectRestartsWith(ReadImage(running_.database()), applied, applied + unknown);
    ExpectRestartsWith(disk.AfterCleanCut(), applied, applied + unknown);
    return successes < 0;
  }
};

TEST_P(FailingDisk, GivesNoFalseSuccessKeepsReadingAndReopensWhole) {
  WriteScript(Rounds(12, 24));
  const DiskImage empty = ReadImage(running_.database());
  const auto stride = [&] { return 1 + static_cast<std::int64_t>(random_() % Rounds(8, 1)); };
  int failures = 0;
  for (std::int64_t successes = stride() - 1; !HasFailure(); successes += stride(), ++failures) {
    SCOPED_TRACE(fmt::format("after {} operations", successes));
    WriteImage(empty, running_.database());
    if (!RunUntilFailure(successes)) break;
  }
  EXPECT_GT(failures, 0);
}

INSTANTIATE_TEST_SUITE_P(
    Faults, FailingDisk,
    testing::Values(Failure{"FullDisk", DiskFault::kFull, DiskOperation::kWrite, true},
                    Failure{"BrieflyFullDisk", DiskFault::kFull, DiskOperation::kWrite, false},
                    Failure{"FailedWrite", DiskFault::kBroken, DiskOperation::kWrite, false},
                    Failure{"FailedSync", DiskFault::kBroken, DiskOperation::kSync, false},
                    Failure{"NoNewFiles", DiskFault::kFull, DiskOperation::kChangeNames, true}),
    testing::PrintToStringParamName());

}  // namespace
}  // namespace tally::embedded
