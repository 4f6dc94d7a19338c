#include "store/embedded/log_files.h"

#include <rocksdb/env.h>
#include <rocksdb/file_system.h>

#include <cstdint>
#include <string>
#include <utility>

namespace tally::embedded {
namespace {

using rocksdb::IODebugContext;
using rocksdb::IOOptions;
using rocksdb::IOStatus;

// Zeros cost as much to write as data, so they must serve at least this many commits.
constexpr std::size_t kLeastCommitsServed = 8;

class LogFile final : public rocksdb::FSWritableFileOwnerWrapper {
 public:
  LogFile(std::unique_ptr<FSWritableFile> file, rocksdb::Slice zeros)
      : FSWritableFileOwnerWrapper(std::move(file)), zeros_(zeros) {}

  IOStatus Append(const rocksdb::Slice& data, const IOOptions& options,
                  IODebugContext* debug) override {
    return PositionedAppend(data, std::exchange(end_, end_ + data.size()), options, debug);
  }
  IOStatus Append(const rocksdb::Slice& data, const IOOptions& options,
                  const rocksdb::DataVerificationInfo& /*checksum*/,
                  IODebugContext* debug) override {
    return Append(data, options, debug);
  }

  IOStatus Sync(const IOOptions& options, IODebugContext* debug) override {
    const std::uint64_t unsynced = end_ - std::exchange(synced_end_, end_);
    if (end_ > zeros_end_ && unsynced > 0 && unsynced * kLeastCommitsServed <= zeros_.size()) {
      if (IOStatus status = PositionedAppend(zeros_, end_, options, debug); !status.ok()) {
        return status;
      }
      zeros_end_ = end_ + zeros_.size();
    }
    return target()->Sync(options, debug);
  }

  std::uint64_t GetFileSize(const IOOptions& /*options*/, IODebugContext* /*debug*/) override {
    return end_;
  }

 private:
  rocksdb::Slice zeros_;
  std::uint64_t end_ = 0;
  std::uint64_t synced_end_ = 0;
  std::uint64_t zeros_end_ = 0;
};

class LogFiles final : public rocksdb::FileSystemWrapper {
 public:
  LogFiles(const std::shared_ptr<FileSystem>& base, std::size_t zero_bytes)
      : FileSystemWrapper(base), zeros_(zero_bytes, '\0') {}

  [[nodiscard]] const char* Name() const override { return "tally.log_files"; }

  IOStatus NewWritableFile(const std::string& path, const rocksdb::FileOptions& options,
                           std::unique_ptr<rocksdb::FSWritableFile>* file,
                           IODebugContext* debug) override {
    IOStatus status = target()->NewWritableFile(path, options, file, debug);
    if (status.ok() && path.ends_with(".log")) {
      *file = std::make_unique<LogFile>(std::move(*file), zeros_);
    }
    return status;
  }

 private:
  const std::string zeros_;
};

}  // namespace

std::unique_ptr<rocksdb::Env> WithZerosAheadOfLogs(rocksdb::Env& base, std::size_t zero_bytes) {
  return rocksdb::NewCompositeEnv(std::make_shared<LogFiles>(base.GetFileSystem(), zero_bytes));
}

}  // namespace tally::embedded
