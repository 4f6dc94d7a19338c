// An embedded store in a temporary directory, driven in batches as the engine drives it.
#pragma once

#include <benchmark/benchmark.h>

#include <chrono>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "store/embedded_testing/test_directory.h"
#include "store/store.h"

namespace tally::bench {

inline constexpr std::size_t kBatchItems = 3000;

// What the keys and amounts of a load look like.
struct Shape {
  std::uint64_t keys = 1'000'000;
  std::string_view prefix = "key:000";  // Followed by 12 digits.
  bool hashed = false;                  // The digits are those of a hash, in hexadecimal.
  bool zipf = false;
  Count largest_amount = 1;
  std::uint32_t boards = 1;
  bool windows = false;  // Also count in today's set and this week's.
};

class Workbench {
 public:
  explicit Workbench(const Shape& shape);

  Store& store() { return *store_; }
  [[nodiscard]] const SetName& set() const { return sets_.front(); }
  void Close() { store_.reset(); }
  void Open();

  std::uint64_t Random();
  // The next numbers of a fixed order that names each key once. It is scrambled unless `ascending`.
  std::span<const std::uint64_t> NextKeys(bool ascending = false);
  // Distinct ones, drawn as the shape says.
  std::span<const std::uint64_t> RandomKeys();
  // Reads of these keys in every set that they count in, good until the next call.
  std::span<CounterRead> ReadsOf(std::span<const std::uint64_t> keys);

  void Read(std::span<const std::uint64_t> keys);
  // With `likes`, each increment also looks for a new user's gift and writes it.
  void Increment(std::span<const std::uint64_t> keys, bool likes = false);
  void Fill();

  // Adds the memory in use and the longest increment to a benchmark's row.
  void Report(benchmark::State& state) const;

 private:
  Shape shape_;
  embedded::TestDirectory directory_;
  std::unique_ptr<Store> store_;
  std::vector<SetName> sets_;
  std::uint64_t draws_ = 0;
  std::uint64_t next_key_ = 0;
  std::vector<std::uint64_t> keys_;
  std::vector<bool> drawn_;
  std::string key_bytes_;
  std::vector<CounterRead> reads_;
  Batch batch_;
  std::chrono::duration<double, std::milli> longest_{};
};

}  // namespace tally::bench
