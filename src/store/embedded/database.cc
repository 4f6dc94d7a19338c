#include "store/embedded/database.h"

#include <rocksdb/convenience.h>
#include <rocksdb/db.h>
#include <rocksdb/experimental.h>
#include <rocksdb/listener.h>

#include <algorithm>
#include <atomic>
#include <utility>
#include <vector>

#include "store/embedded/keys.h"
#include "store/embedded/log_files.h"
#include "store/embedded/rocksdb_options.h"
#include "store/embedded/torn_tail.h"

namespace tally::embedded {
namespace {

constexpr std::size_t kVerifiedBytesAtOnce = std::size_t{1} << 20U;

std::string_view ViewOf(const rocksdb::Slice& slice) { return {slice.data(), slice.size()}; }

absl::Status Checked(const rocksdb::Status& status) {
  if (status.ok()) return absl::OkStatus();
  return Error(ErrorCode::kUnavailable, "the store's files failed ({}); {}", status.ToString(),
               status.IsCorruption() ? "restore a backup into a new directory" : "check the disk");
}

// Never closes the database, and keeps it where a leak checker finds it. absl::IgnoreLeak does
// nothing in Debian's build.
void KeepUntilExit(std::unique_ptr<rocksdb::DB> db, std::unique_ptr<rocksdb::Env> env) {
  static std::mutex mutex;
  static auto& kept = *new std::vector<std::pair<decltype(db), decltype(env)>>;
  const std::scoped_lock lock(mutex);
  kept.emplace_back(std::move(db), std::move(env));
}

}  // namespace

// Keeps the first failure to write, be it ours or that of a flush or compaction.
class FailureLatch final : public rocksdb::EventListener {
 public:
  void Trip(const rocksdb::Status& cause) {
    const std::scoped_lock lock(mutex_);
    status_.Update(Error(ErrorCode::kUnavailable,
                         "the store takes no writes since one failed ({}); free or repair the "
                         "disk, then restart the server",
                         cause.ToString()));
  }

  [[nodiscard]] absl::Status status() const {
    const std::scoped_lock lock(mutex_);
    return status_;
  }

  // When it cannot start a new log, RocksDB loses count of the families that were waiting for one,
  // and a build with assertions, such as Debian's, then aborts on closing.
  [[nodiscard]] bool can_close() const { return can_close_; }

  void OnBackgroundError(rocksdb::BackgroundErrorReason reason, rocksdb::Status* cause) override {
    if (reason == rocksdb::BackgroundErrorReason::kMemTable) can_close_ = false;
    Trip(*cause);
  }

  void OnErrorRecoveryBegin(rocksdb::BackgroundErrorReason /*reason*/, rocksdb::Status /*cause*/,
                            bool* recover) override {
    *recover = false;
  }

 private:
  mutable std::mutex mutex_;
  absl::Status status_;
  std::atomic<bool> can_close_ = true;
};

struct Cursor::State {
  std::string prefix;
  std::string end;
  rocksdb::Slice end_slice;
  std::unique_ptr<rocksdb::Iterator> rows;
};

Cursor::Cursor(const Database& database, Family family, std::string_view prefix,
               const Moment& moment)
    : state_(std::make_unique<State>()) {
  state_->prefix = prefix;
  state_->end = KeyAfterAll(prefix);
  state_->end_slice = state_->end;
  rocksdb::ReadOptions options;
  options.snapshot = moment.get();
  options.iterate_upper_bound = &state_->end_slice;
  options.fill_cache = false;
  state_->rows.reset(database.db_->NewIterator(options, database.handle(family)));
}

Cursor::~Cursor() = default;

bool Cursor::First() { return Seek(state_->prefix); }

bool Cursor::Seek(std::string_view key) {
  state_->rows->Seek(std::max<std::string_view>(key, state_->prefix));
  return state_->rows->Valid();
}

bool Cursor::Next() {
  state_->rows->Next();
  return state_->rows->Valid();
}

std::string_view Cursor::key() const { return ViewOf(state_->rows->key()); }
std::string_view Cursor::value() const { return ViewOf(state_->rows->value()); }
absl::Status Cursor::status() const { return Checked(state_->rows->status()); }

Writes::Writes(const Database& database)
    : database_(database), batch_(std::make_unique<rocksdb::WriteBatch>()) {}

Writes::~Writes() = default;

void Writes::Put(Family family, std::string_view key, std::string_view value) {
  TALLY_CHECK(batch_->Put(database_.handle(family), key, value).ok());
}

void Writes::Delete(Family family, std::string_view key) {
  TALLY_CHECK(batch_->Delete(database_.handle(family), key).ok());
}

void Writes::DeleteAll(Family family, std::string_view prefix) {
  TALLY_CHECK(batch_->DeleteRange(database_.handle(family), prefix, KeyAfterAll(prefix)).ok());
}

absl::StatusOr<std::unique_ptr<Database>> Database::Open(const DatabaseOptions& options) {
  if (!options.create) TALLY_RETURN_IF_ERROR(CutTornTail(options.path));
  std::unique_ptr<Database> database(new Database);
  database->path_ = options.path;
  database->failure_ = std::make_shared<FailureLatch>();
  rocksdb::DBOptions shared = SharedOptions(options);
  rocksdb::Env* const files = options.tuning.env != nullptr ? options.tuning.env : shared.env;
  database->env_ = WithZerosAheadOfLogs(*files, options.tuning.log_zero_bytes);
  shared.env = database->env_.get();
  shared.listeners.push_back(database->failure_);

  std::vector<rocksdb::ColumnFamilyHandle*> handles;
  rocksdb::DB* db = nullptr;
  TALLY_RETURN_IF_ERROR(
      Checked(rocksdb::DB::Open(shared, options.path, FamilyOptions(options), &handles, &db)));
  database->db_.reset(db);
  std::ranges::copy(handles, database->handles_.begin());
  // Recovery reads few of the marks, and damage is best found while a backup is still recent.
  rocksdb::ReadOptions whole_files;
  whole_files.readahead_size = kVerifiedBytesAtOnce;
  TALLY_RETURN_IF_ERROR(Checked(db->VerifyChecksum(whole_files)));
  return database;
}

Database::Database() = default;

Database::~Database() {
  if (!db_) return;
  // With a write behind it, damage to the last commit cannot pass for a torn tail.
  const Writes seal(*this);
  Write(seal).cause.IgnoreError();
  for (rocksdb::ColumnFamilyHandle* family : handles_) db_->DestroyColumnFamilyHandle(family);
  if (failure_->can_close()) return;
  rocksdb::CancelAllBackgroundWork(db_.get(), /*wait=*/true);
  KeepUntilExit(std::move(db_), std::move(env_));
}

CommitResult Database::Write(const Writes& writes) {
  const std::scoped_lock lock(write_mutex_);
  if (absl::Status health = Health(); !health.ok()) return {Outcome::kRejected, health};
  rocksdb::WriteOptions options;
  options.sync = true;
  const rocksdb::Status status = db_->Write(options, writes.batch_.get());
  if (status.ok()) return {};
  failure_->Trip(status);
  return {Outcome::kUnknown, Health()};
}

absl::Status Database::Health() const { return failure_->status(); }

absl::StatusOr<std::optional<std::string>> Database::Get(Family family,
                                                         std::string_view key) const {
  std::string value;
  const rocksdb::Status status = db_->Get({}, handle(family), key, &value);
  if (status.IsNotFound()) return std::nullopt;
  TALLY_RETURN_IF_ERROR(Checked(status));
  return value;
}

absl::Status Database::GetMany(Family family, std::span<const std::string> keys,
                               absl::FunctionRef<void(std::size_t, std::string_view)> found) const {
  // RocksDB works on this many at a time anyway, but first sorts all that it is given.
  constexpr std::size_t kGroupKeys = 32;
  std::array<rocksdb::Slice, kGroupKeys> slices;
  std::array<rocksdb::PinnableSlice, kGroupKeys> values;
  std::array<rocksdb::Status, kGroupKeys> statuses;
  for (std::size_t first = 0; first < keys.size(); first += kGroupKeys) {
    const auto group = keys.subspan(first, std::min(kGroupKeys, keys.size() - first));
    std::ranges::copy(group, slices.begin());
    db_->MultiGet({}, handle(family), group.size(), slices.data(), values.data(), statuses.data());
    for (std::size_t i = 0; i < group.size(); ++i) {
      if (statuses[i].IsNotFound()) continue;
      TALLY_RETURN_IF_ERROR(Checked(statuses[i]));
      found(first + i, ViewOf(values[i]));
      values[i].Reset();
    }
  }
  return absl::OkStatus();
}

Moment Database::Freeze() const {
  return {db_->GetSnapshot(),
          [this](const rocksdb::Snapshot* held) { db_->ReleaseSnapshot(held); }};
}

absl::Status Database::DropJournalBefore(std::string_view end) {
  const rocksdb::Slice limit = end;
  return Checked(rocksdb::DeleteFilesInRange(db_.get(), handle(Family::kJournal), nullptr, &limit,
                                             /*include_end=*/false));
}

absl::Status Database::Reclaim(Family family, std::string_view prefix) {
  const std::string end = KeyAfterAll(prefix);
  const rocksdb::Slice first = prefix;
  const rocksdb::Slice last = end;
  TALLY_RETURN_IF_ERROR(Checked(db_->Flush({}, handle(family))));
  return Checked(
      rocksdb::experimental::SuggestCompactRange(db_.get(), handle(family), &first, &last));
}

std::uint64_t Database::TableBytes() const {
  std::uint64_t bytes = 0;
  db_->GetAggregatedIntProperty(rocksdb::DB::Properties::kLiveSstFilesSize, &bytes);
  return bytes;
}

absl::Status Database::Malformed(std::string_view what) const {
  return Checked(rocksdb::Status::Corruption(fmt::format("{} in {}", what, path_)));
}

}  // namespace tally::embedded
