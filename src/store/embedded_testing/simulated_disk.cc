#include "store/embedded_testing/simulated_disk.h"

#include <rocksdb/env.h>
#include <rocksdb/file_system.h>

#include <algorithm>
#include <fstream>
#include <mutex>
#include <sstream>
#include <utility>

namespace tally::embedded {

using rocksdb::IODebugContext;
using rocksdb::IOOptions;
using rocksdb::IOStatus;

DiskImage ReadImage(const std::filesystem::path& folder) {
  DiskImage image;
  for (const std::filesystem::path& path : std::filesystem::directory_iterator(folder)) {
    std::ostringstream bytes;
    bytes << std::ifstream(path, std::ios::binary).rdbuf();
    image[path.filename()] = bytes.str();
  }
  return image;
}

void WriteImage(const DiskImage& image, const std::filesystem::path& folder) {
  std::filesystem::remove_all(folder);
  std::filesystem::create_directories(folder);
  for (const auto& [name, bytes] : image) std::ofstream(folder / name, std::ios::binary) << bytes;
}

class SimulatedDisk::Files : public rocksdb::FileSystemWrapper {
 public:
  struct File {
    std::string bytes;
    std::string synced;
  };
  using Names = std::map<std::string, std::shared_ptr<File>>;

  Files(std::filesystem::path folder, Hook hook)
      : FileSystemWrapper(FileSystem::Default()),
        folder_(std::move(folder)),
        hook_(std::move(hook)) {}

  [[nodiscard]] const char* Name() const override { return "SimulatedDisk"; }
  [[nodiscard]] const Names& names() const { return names_; }
  [[nodiscard]] const Names& synced_names() const { return synced_names_; }

  IOStatus NewWritableFile(const std::string& path, const rocksdb::FileOptions& options,
                           std::unique_ptr<rocksdb::FSWritableFile>* result,
                           IODebugContext* debug) override {
    return Attempt(DiskOperation::kChangeNames, [&] {
      rocksdb::FileOptions plain = options;
      plain.allow_fallocate = false;
      IOStatus status = target()->NewWritableFile(path, plain, result, debug);
      const auto file = names_[NameOf(path)] = std::make_shared<File>();
      *result = std::make_unique<Writer>(std::move(*result), *this, file);
      return status;
    });
  }

  IOStatus NewDirectory(const std::string& /*path*/, const IOOptions& /*options*/,
                        std::unique_ptr<rocksdb::FSDirectory>* result,
                        IODebugContext* /*debug*/) override {
    *result = std::make_unique<Folder>(*this);
    return IOStatus::OK();
  }

  // A database that has failed may stay open. The store locks its directory anyway.
  IOStatus LockFile(const std::string& /*path*/, const IOOptions& /*options*/,
                    rocksdb::FileLock** lock, IODebugContext* /*debug*/) override {
    *lock = nullptr;
    return IOStatus::OK();
  }

  IOStatus DeleteFile(const std::string& path, const IOOptions& options,
                      IODebugContext* debug) override {
    return Attempt(DiskOperation::kChangeNames, [&] {
      names_.erase(NameOf(path));
      return target()->DeleteFile(path, options, debug);
    });
  }

  IOStatus RenameFile(const std::string& from, const std::string& to, const IOOptions& options,
                      IODebugContext* debug) override {
    return Attempt(DiskOperation::kChangeNames, [&] {
      if (auto entry = names_.extract(NameOf(from))) names_[NameOf(to)] = entry.mapped();
      return target()->RenameFile(from, to, options, debug);
    });
  }

 private:
  class Writer : public rocksdb::FSWritableFileOwnerWrapper {
   public:
    Writer(std::unique_ptr<FSWritableFile> real, Files& files, std::shared_ptr<File> file)
        : FSWritableFileOwnerWrapper(std::move(real)), files_(files), file_(std::move(file)) {}

    IOStatus PositionedAppend(const rocksdb::Slice& data, std::uint64_t offset,
                              const IOOptions& options, IODebugContext* debug) override {
      const auto write = [&](std::size_t size) {
        file_->bytes.replace(offset, size, data.data(), size);
        return target()->PositionedAppend({data.data(), size}, offset, options, debug);
      };
      return files_.Attempt(
          DiskOperation::kWrite, [&] { return write(data.size()); },
          [&] { write(data.size() / 2); });
    }
    IOStatus Append(const rocksdb::Slice& data, const IOOptions& options,
                    IODebugContext* debug) override {
      return PositionedAppend(data, file_->bytes.size(), options, debug);
    }
    IOStatus Append(const rocksdb::Slice& data, const IOOptions& options,
                    const rocksdb::DataVerificationInfo& /*checksum*/,
                    IODebugContext* debug) override {
      return Append(data, options, debug);
    }

    IOStatus Sync(const IOOptions& /*options*/, IODebugContext* /*debug*/) override {
      return files_.Attempt(DiskOperation::kSync, [&] {
        file_->synced = file_->bytes;
        return IOStatus::OK();
      });
    }
    IOStatus Fsync(const IOOptions& options, IODebugContext* debug) override {
      return Sync(options, debug);
    }

   private:
    Files& files_;
    std::shared_ptr<File> file_;
  };

  class Folder : public rocksdb::FSDirectory {
   public:
    explicit Folder(Files& files) : files_(files) {}

    IOStatus Fsync(const IOOptions& /*options*/, IODebugContext* /*debug*/) override {
      return files_.Attempt(DiskOperation::kSync, [&] {
        files_.synced_names_ = files_.names_;
        return IOStatus::OK();
      });
    }
    IOStatus Close(const IOOptions& /*options*/, IODebugContext* /*debug*/) override {
      return IOStatus::OK();
    }

   private:
    Files& files_;
  };

  static std::string NameOf(const std::filesystem::path& path) { return path.filename(); }

  IOStatus Attempt(
      DiskOperation operation, const std::function<IOStatus()>& succeed,
      const std::function<void()>& fail = [] {}) {
    const std::scoped_lock lock(mutex_);
    if (!std::exchange(started_, true)) {
      for (const auto& [name, bytes] : ReadImage(folder_)) {
        names_[name] = synced_names_[name] = std::make_shared<File>(File{bytes, bytes});
      }
    }
    const DiskFault fault = hook_(operation);
    if (fault == DiskFault::kNone) return succeed();
    fail();
    if (fault == DiskFault::kBroken) return IOStatus::IOError("Input/output error");
    IOStatus full = IOStatus::NoSpace("No space left on device");
    full.SetRetryable(true);  // As RocksDB's own files report it.
    return full;
  }

  std::filesystem::path folder_;
  Hook hook_;
  std::mutex mutex_;
  bool started_ = false;
  Names names_;
  Names synced_names_;
};

SimulatedDisk::SimulatedDisk(const std::filesystem::path& folder, Hook hook)
    : files_(std::make_shared<Files>(folder, std::move(hook))),
      env_(rocksdb::NewCompositeEnv(files_)) {}

SimulatedDisk::~SimulatedDisk() = default;

DiskImage SimulatedDisk::AfterCleanCut() const {
  DiskImage image;
  for (const auto& [name, file] : files_->synced_names()) {
    image[name] = file->synced;
  }
  return image;
}

DiskImage SimulatedDisk::AfterRaggedCut(std::mt19937_64& random) const {
  DiskImage image;
  for (const auto& [name, file] : files_->names()) {
    // Only zeros are ever overwritten, so the unsynced bytes start where the two first differ.
    const auto synced = static_cast<std::size_t>(
        std::ranges::mismatch(file->bytes, file->synced).in1 - file->bytes.begin());
    const std::size_t end = std::max(file->bytes.find_last_not_of('\0') + 1, synced);
    const auto between = [&](std::size_t first, std::size_t last) {
      return first + random() % (last - first + 1);
    };
    std::string& bytes = image[name] = file->bytes;
    if (random() % 3 != 0) bytes.resize(between(synced, end));
    bytes.resize(std::max(bytes.size(), file->synced.size()));
    if (name.ends_with(".log") && random() % 2 == 0) {
      const std::size_t hole = between(synced, std::min(end, bytes.size()));
      const std::size_t length = between(hole, std::min(end, bytes.size())) - hole;
      bytes.replace(hole, length, length, '\0');
    }
  }
  return image;
}

}  // namespace tally::embedded
