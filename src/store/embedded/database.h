// RocksDB as the store uses it: three families of rows, and writes that are atomic and synced.
// Reads may come from any thread, and never wait for a write.
#pragma once

#include <absl/functional/function_ref.h>

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "core/error.h"
#include "store/embedded/tuning.h"
#include "store/store.h"

namespace rocksdb {
class ColumnFamilyHandle;
class DB;
class Env;
class Snapshot;
class WriteBatch;
}  // namespace rocksdb

namespace tally::embedded {

enum class Family : std::uint8_t { kMarks, kSets, kJournal };

// Freezes what cursors see. Null stands for now.
using Moment = std::shared_ptr<const rocksdb::Snapshot>;

class Database;
class FailureLatch;

// Walks the rows whose keys begin with a prefix, as they were when it was made.
class Cursor {
 public:
  Cursor(const Database& database, Family family, std::string_view prefix,
         const Moment& moment = nullptr);
  ~Cursor();

  // Each tells whether the cursor stands on a row. If not, see status().
  bool First();
  bool Seek(std::string_view key);
  bool Next();

  [[nodiscard]] std::string_view key() const;
  [[nodiscard]] std::string_view value() const;
  [[nodiscard]] absl::Status status() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// Changes that are applied in order, and all or none.
class Writes {
 public:
  explicit Writes(const Database& database);
  ~Writes();

  void Put(Family family, std::string_view key, std::string_view value);
  void Delete(Family family, std::string_view key);
  void DeleteAll(Family family, std::string_view prefix);

 private:
  friend Database;

  const Database& database_;
  std::unique_ptr<rocksdb::WriteBatch> batch_;
};

struct DatabaseOptions {
  std::string path;
  bool create = false;
  // Tells, on any thread, whether a row of Family::kMarks with this value may be dropped.
  std::function<bool(std::string_view)> expired;
  Tuning tuning;
};

class Database {
 public:
  static absl::StatusOr<std::unique_ptr<Database>> Open(const DatabaseOptions& options);
  ~Database();

  // After one failure, every later write is rejected: what a disk holds once a write or a sync has
  // failed is known only to the next start-up.
  CommitResult Write(const Writes& writes);
  [[nodiscard]] absl::Status Health() const;

  [[nodiscard]] absl::StatusOr<std::optional<std::string>> Get(Family family,
                                                               std::string_view key) const;
  // Calls `found` with the index and the value of each key that has a row.
  absl::Status GetMany(Family family, std::span<const std::string> keys,
                       absl::FunctionRef<void(std::size_t, std::string_view)> found) const;
  [[nodiscard]] Moment Freeze() const;

  // Removes the files of the journal that hold only keys before `end`, even from frozen moments.
  absl::Status DropJournalBefore(std::string_view end);
  // Has the space of the deleted rows with this prefix given back soon.
  absl::Status Reclaim(Family family, std::string_view prefix);
  [[nodiscard]] std::uint64_t TableBytes() const;

  // The error for a row that passed its checksum and yet makes no sense.
  [[nodiscard]] absl::Status Malformed(std::string_view what) const;

 private:
  friend Cursor;
  friend Writes;

  Database();
  [[nodiscard]] rocksdb::ColumnFamilyHandle* handle(Family family) const {
    return handles_[static_cast<std::size_t>(family)];
  }

  std::string path_;
  std::shared_ptr<FailureLatch> failure_;
  std::unique_ptr<rocksdb::Env> env_;
  std::unique_ptr<rocksdb::DB> db_;
  std::array<rocksdb::ColumnFamilyHandle*, 3> handles_{};
  std::mutex write_mutex_;  // So that no write slips in behind a failed one.
};

}  // namespace tally::embedded
