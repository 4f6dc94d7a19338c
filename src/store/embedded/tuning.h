// The embedded store's thresholds, which tests lower so that every path runs on little data.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>

namespace rocksdb {
class Env;
}  // namespace rocksdb

namespace tally::embedded {

struct Tuning {
  // No checkpoint is made for a journal shorter than this.
  std::uint64_t checkpoint_bytes = std::uint64_t{32} << 20U;
  std::size_t checkpoint_step_bytes = std::size_t{256} << 10U;
  // Of the memtable for marks. The others are parts of it.
  std::size_t memtable_bytes = std::size_t{16} << 20U;
  std::size_t log_zero_bytes = std::size_t{256} << 10U;  // See log_files.h.
  // An old period leaves memory after this many rounds of upkeep without use, or much sooner once
  // the old periods there hold more counters than this.
  std::uint32_t idle_rounds = 60;
  std::int64_t old_counters = 500'000;
  // The pause between rounds of upkeep. With none, a round happens only when asked for.
  std::optional<std::chrono::milliseconds> round_interval = std::chrono::milliseconds(250);
  rocksdb::Env* env = nullptr;  // The files to use instead of the machine's.
};

}  // namespace tally::embedded
