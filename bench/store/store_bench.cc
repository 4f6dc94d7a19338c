// What each use of the embedded store costs, for tuning. A row's times are for one counter, and its
// CPU column includes the background threads.
//
//   ninja -C build store_bench && build/store_bench --benchmark_filter=Increment
#include <benchmark/benchmark.h>

#include <vector>

#include "workbench.h"

namespace tally::bench {
namespace {

using benchmark::State;

constexpr Shape kUniform = {};
constexpr Shape kZipf = {.zipf = true};
constexpr Shape kMixed = {.largest_amount = 1'000'000'000};
constexpr Shape kUrls = {.prefix =
                             "/blog/2026/10/a-long-title-such-as-posts-on-the-web-often-have/"
                             "and-then-some-more-of-it-for-good-measure/comments/",
                         .hashed = true};
constexpr Shape kBoards = {.boards = 10'000};
constexpr Shape kWindows = {.windows = true};
constexpr Shape kLarge = {.keys = 10'000'000};
constexpr Shape kLargeMixed = {.keys = 10'000'000, .hashed = true, .largest_amount = 1'000'000'000};

void Increment(State& state, const Shape& shape) {
  Workbench bench(shape);
  bench.Fill();
  while (state.KeepRunningBatch(kBatchItems)) bench.Increment(bench.RandomKeys());
  bench.Report(state);
}

void Create(State& state, const Shape& shape, bool ascending) {
  Workbench bench(shape);
  while (state.KeepRunningBatch(kBatchItems)) bench.Increment(bench.NextKeys(ascending));
  bench.Report(state);
}

void IncrementAlone(State& state) {
  Workbench bench(kUniform);
  while (state.KeepRunning()) bench.Increment(std::vector{bench.Random() % kUniform.keys});
}

void Like(State& state, const Shape& shape) {
  Workbench bench(shape);
  while (state.KeepRunningBatch(kBatchItems)) bench.Increment(bench.RandomKeys(), /*likes=*/true);
  bench.Report(state);
}

void Read(State& state, const Shape& shape) {
  Workbench bench(shape);
  bench.Fill();
  while (state.KeepRunningBatch(kBatchItems)) bench.Read(bench.RandomKeys());
}

void Position(State& state, const Shape& shape, std::size_t together) {
  Workbench bench(shape);
  bench.Fill();
  std::vector<PositionRead> positions;
  while (state.KeepRunningBatch(kBatchItems)) {
    for (const CounterRead& read : bench.ReadsOf(bench.RandomKeys())) {
      positions.push_back({read.key});
      if (positions.size() < together) continue;
      const auto view = bench.store().OpenRanking(bench.set());
      TALLY_CHECK(view.ok() && (*view)->ReadPositions(Ties::kOrdered, positions).ok());
      positions.clear();
    }
    positions.clear();
  }
}

void DeepPage(State& state, const Shape& shape) {
  Workbench bench(shape);
  bench.Fill();
  while (state.KeepRunningBatch(100)) {
    const auto skip = static_cast<std::int64_t>(bench.Random() % shape.keys);
    TALLY_CHECK(bench.store().ReadPage(bench.set(), {.skip = skip, .limit = 100}).ok());
  }
}

void ScanKeys(State& state, const Shape& shape) {
  Workbench bench(shape);
  bench.Fill();
  KeyQuery query = {.limit = 1000};
  while (state.KeepRunningBatch(1000)) {
    query.after = bench.store().ScanKeys(bench.set(), query).value().back().key;
  }
}

void Restart(State& state, const Shape& shape) {
  Workbench bench(shape);
  bench.Fill();
  bench.Report(state);
  bench.Close();
  while (state.KeepRunningBatch(static_cast<std::int64_t>(shape.keys))) bench.Open();
}

template <typename Run, typename... Arguments>
void Add(const char* name, std::int64_t counters, Run run, Arguments... arguments) {
  benchmark::RegisterBenchmark(name, run, arguments...)
      ->Iterations(counters)
      ->MeasureProcessCPUTime()
      ->UseRealTime();
}

}  // namespace
}  // namespace tally::bench

int main(int argc, char** argv) {
  using namespace tally::bench;  // NOLINT(google-build-using-namespace)
  Add("Increment/uniform", 6'000'000, Increment, kUniform);
  Add("Increment/zipf", 3'000'000, Increment, kZipf);
  Add("Increment/mixed", 3'000'000, Increment, kMixed);
  Add("Increment/urls", 1'500'000, Increment, kUrls);
  Add("Increment/boards", 1'500'000, Increment, kBoards);
  Add("Increment/windows", 3'000'000, Increment, kWindows);
  Add("Increment/alone", 2000, IncrementAlone);
  Add("Create/scrambled", 1'000'000, Create, kUniform, false);
  Add("Create/ascending", 1'000'000, Create, kUniform, true);
  Add("Like/few", 1'000'000, Like, kUniform);
  Add("Like/many", 20'000'000, Like, kUniform);
  Add("Read/uniform", 3'000'000, Read, kUniform);
  Add("Position/ties", 1'000'000, Position, kUniform, 64);
  Add("Position/mixed", 1'000'000, Position, kMixed, 64);
  Add("Position/alone", 300'000, Position, kMixed, 1);
  Add("DeepPage/ties", 1'000'000, DeepPage, kUniform);
  Add("DeepPage/mixed", 1'000'000, DeepPage, kMixed);
  Add("ScanKeys/uniform", 1'000'000, ScanKeys, kUniform);
  Add("Restart/ties", 10'000'000, Restart, kLarge);
  Add("Restart/mixed", 10'000'000, Restart, kLargeMixed);
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  benchmark::RunSpecifiedBenchmarks();
}
