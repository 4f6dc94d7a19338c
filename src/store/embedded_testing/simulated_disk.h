// A file system for RocksDB that knows which of its writes were synced. It can tell what a power
// cut would leave, and it can fail. The files themselves are real, though never really synced.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <random>
#include <string>

namespace rocksdb {
class Env;
}  // namespace rocksdb

namespace tally::embedded {

// The contents of a folder's files, by name.
using DiskImage = std::map<std::string, std::string>;

DiskImage ReadImage(const std::filesystem::path& folder);
// Replaces whatever the folder holds.
void WriteImage(const DiskImage& image, const std::filesystem::path& folder);

enum class DiskOperation : std::uint8_t { kWrite, kSync, kChangeNames };
enum class DiskFault : std::uint8_t { kNone, kFull, kBroken };

class SimulatedDisk {
 public:
  // Runs before each operation that changes the disk, on any thread but one at a time, and says
  // how it goes. A write that fails is half done.
  using Hook = std::function<DiskFault(DiskOperation)>;

  // What the database's folder holds when RocksDB first changes it counts as durable.
  SimulatedDisk(const std::filesystem::path& folder, Hook hook);
  ~SimulatedDisk();

  [[nodiscard]] rocksdb::Env* env() const { return env_.get(); }

  // Call these from the hook, or while no store is open. The first drops all that is unsynced. The
  // second keeps a part of it, which in a write-ahead log may have holes.
  [[nodiscard]] DiskImage AfterCleanCut() const;
  [[nodiscard]] DiskImage AfterRaggedCut(std::mt19937_64& random) const;

 private:
  class Files;

  std::shared_ptr<Files> files_;
  std::unique_ptr<rocksdb::Env> env_;
};

}  // namespace tally::embedded
