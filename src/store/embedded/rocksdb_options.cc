#include "store/embedded/rocksdb_options.h"

#include <rocksdb/cache.h>
#include <rocksdb/compaction_filter.h>
#include <rocksdb/filter_policy.h>
#include <rocksdb/slice_transform.h>
#include <rocksdb/table.h>

#include <functional>
#include <utility>

namespace tally::embedded {
namespace {

constexpr std::size_t kKiB = 1024;
constexpr std::size_t kMiB = 1024 * kKiB;
constexpr std::uint64_t kDaySeconds = 86400;

using ExpiryTest = std::function<bool(std::string_view)>;

class ExpiryFilter final : public rocksdb::CompactionFilter {
 public:
  explicit ExpiryFilter(ExpiryTest expired) : expired_(std::move(expired)) {}

  bool Filter(int /*level*/, const rocksdb::Slice& /*key*/, const rocksdb::Slice& value,
              std::string* /*new_value*/, bool* /*value_changed*/) const override {
    return expired_({value.data(), value.size()});
  }
  [[nodiscard]] const char* Name() const override { return "tally.expiry"; }

 private:
  ExpiryTest expired_;
};

class ExpiryFilters final : public rocksdb::CompactionFilterFactory {
 public:
  explicit ExpiryFilters(ExpiryTest expired) : expired_(std::move(expired)) {}

  std::unique_ptr<rocksdb::CompactionFilter> CreateCompactionFilter(
      const rocksdb::CompactionFilter::Context& /*context*/) override {
    return std::make_unique<ExpiryFilter>(expired_);
  }
  [[nodiscard]] const char* Name() const override { return "tally.expiry"; }

 private:
  ExpiryTest expired_;
};

rocksdb::ColumnFamilyOptions CommonOptions(const rocksdb::BlockBasedTableOptions& table,
                                           std::size_t memtable_bytes) {
  rocksdb::ColumnFamilyOptions family;
  family.table_factory.reset(rocksdb::NewBlockBasedTableFactory(table));
  // Keys are prefix-coded already, and digests do not compress.
  family.compression = rocksdb::kNoCompression;
  family.write_buffer_size = memtable_bytes;
  // Generous, since RocksDB stalls writers once it reaches one of these three.
  family.max_write_buffer_number = 6;
  family.level0_slowdown_writes_trigger = 48;
  family.level0_stop_writes_trigger = 64;
  family.level_compaction_dynamic_level_bytes = true;
  family.target_file_size_base = 32 * kMiB;
  return family;
}

// Nearly every look-up is for a mark that is not there yet, which the filters answer.
rocksdb::ColumnFamilyOptions MarkOptions(rocksdb::BlockBasedTableOptions table,
                                         const DatabaseOptions& options) {
  table.filter_policy.reset(rocksdb::NewBloomFilterPolicy(10));
  table.optimize_filters_for_memory = true;
  table.block_size = 8 * kKiB;
  // Skip lists that fit the processor's cache fill far faster. They are flushed together.
  constexpr int kParts = 8;
  rocksdb::ColumnFamilyOptions family =
      CommonOptions(table, options.tuning.memtable_bytes / kParts);
  family.min_write_buffer_number_to_merge = kParts;
  family.max_write_buffer_number *= kParts;
  family.memtable_insert_with_hint_prefix_extractor.reset(rocksdb::NewFixedPrefixTransform(1));
  family.memtable_whole_key_filtering = true;
  family.memtable_prefix_bloom_size_ratio = 0.02;
  family.compaction_filter_factory = std::make_shared<ExpiryFilters>(options.expired);
  family.periodic_compaction_seconds = 2 * kDaySeconds;
  return family;
}

// Each checkpoint replaces most of the family, so the sooner the old pages go, the better.
rocksdb::ColumnFamilyOptions SetOptions(const rocksdb::BlockBasedTableOptions& table,
                                        const Tuning& tuning) {
  rocksdb::ColumnFamilyOptions family = CommonOptions(table, tuning.memtable_bytes / 4);
  family.max_bytes_for_level_base = 64 * kMiB;
  return family;
}

// Its files never overlap, so each moves to the last level unread and is dropped from there whole.
rocksdb::ColumnFamilyOptions JournalOptions(rocksdb::BlockBasedTableOptions table,
                                            const Tuning& tuning) {
  table.block_size = 64 * kKiB;
  rocksdb::ColumnFamilyOptions family = CommonOptions(table, tuning.memtable_bytes / 2);
  family.level_compaction_dynamic_level_bytes = false;
  family.num_levels = 2;
  family.level0_file_num_compaction_trigger = 1;
  return family;
}

}  // namespace

rocksdb::DBOptions SharedOptions(const DatabaseOptions& options) {
  rocksdb::DBOptions shared;
  shared.create_if_missing = shared.create_missing_column_families = options.create;
  shared.wal_recovery_mode = rocksdb::WALRecoveryMode::kAbsoluteConsistency;  // See torn_tail.h.
  shared.max_bgerror_resume_count = 0;
  shared.max_total_wal_size = 64 * kMiB;
  shared.max_manifest_file_size = 4 * kMiB;
  shared.avoid_flush_during_shutdown = true;
  shared.avoid_unnecessary_blocking_io = true;
  shared.allow_concurrent_memtable_write = false;
  // Else one large sync of a table file would hold up the sync of a commit.
  shared.bytes_per_sync = kMiB;
  shared.max_file_opening_threads = 1;
  shared.info_log_level = rocksdb::WARN_LEVEL;
  shared.max_log_file_size = kMiB;
  shared.keep_log_file_num = 2;
  shared.stats_dump_period_sec = 0;
  shared.stats_persist_period_sec = 0;
  return shared;
}

std::vector<rocksdb::ColumnFamilyDescriptor> FamilyOptions(const DatabaseOptions& options) {
  rocksdb::BlockBasedTableOptions table;
  table.block_cache = rocksdb::NewLRUCache(8 * kMiB, 2);
  // Both pinned, so that a build on a newer RocksDB leaves files that an older one reads.
  table.format_version = 5;
  table.checksum = rocksdb::kXXH3;
  return {{rocksdb::kDefaultColumnFamilyName, MarkOptions(table, options)},
          {"sets", SetOptions(table, options.tuning)},
          {"journal", JournalOptions(table, options.tuning)}};
}

}  // namespace tally::embedded
