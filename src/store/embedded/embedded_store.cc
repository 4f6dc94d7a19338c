#include "store/embedded/embedded_store.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "store/embedded/open.h"
#include "store/embedded/recovery.h"
#include "store/embedded/resident_ranking.h"
#include "store/embedded/snapshot.h"

namespace tally::embedded {

class EmbeddedStore::OneWriter final : public Transaction {
 public:
  explicit OneWriter(EmbeddedStore& store) : store_(store) {}

  absl::Status Read(const Lookup& lookup) override {
    TALLY_RETURN_IF_ERROR(store_.marks_.Read(lookup.marks));
    return store_.reader_.Read(lookup, pins_);
  }

  // An unknown outcome stays unknown until the next start-up reads the disk.
  CommitResult Commit(const Batch& batch) override {
    if (result_) return *result_;
    const bool moves = !batch.retirements.empty() ||
                       std::ranges::any_of(batch.marks, [](const MarkChange& change) {
                         return change.name.kind == MarkKind::kKey;
                       });
    const absl::MutexLockMaybe lock(moves ? &store_.moving_counters_ : nullptr);
    return result_.emplace(store_.committer_.Commit(batch, std::move(pins_)));
  }

 private:
  EmbeddedStore& store_;
  std::vector<Pin> pins_;
  std::optional<CommitResult> result_;
};

absl::StatusOr<std::unique_ptr<EmbeddedStore>> EmbeddedStore::Open(const StoreOptions& options,
                                                                   const Tuning& tuning) {
  TALLY_ASSIGN_OR_RETURN(auto directory, Directory::Claim(options.location));
  const auto expired = [now = options.environment.now](std::string_view value) {
    return MarkHasExpired(value, absl::ToUnixSeconds(now()));
  };
  TALLY_ASSIGN_OR_RETURN(auto database, Database::Open({.path = directory->database_path(),
                                                        .create = directory->is_new(),
                                                        .expired = expired,
                                                        .tuning = tuning}));
  if (directory->is_new()) TALLY_RETURN_IF_ERROR(directory->FinishCreating());

  std::unique_ptr<EmbeddedStore> store(
      new EmbeddedStore(std::move(directory), std::move(database), options, tuning));
  TALLY_RETURN_IF_ERROR(store->marks_.Load());
  TALLY_ASSIGN_OR_RETURN(const std::uint64_t checkpoint,
                         Recover(*store->database_, options.environment.now(), store->sets_));
  store->upkeep_.Start(checkpoint);
  return store;
}

EmbeddedStore::EmbeddedStore(std::unique_ptr<Directory> directory,
                             std::unique_ptr<Database> database, const StoreOptions& options,
                             const Tuning& tuning)
    // No second try can settle an unknown outcome, so there is nothing to be patient for.
    : traits_{.commit_interval = options.commit_interval.value_or(absl::ZeroDuration()),
              .commit_patience = absl::ZeroDuration()},
      directory_(std::move(directory)),
      database_(std::move(database)),
      upkeep_(*database_, sets_, options.environment, tuning) {}

std::unique_ptr<Transaction> EmbeddedStore::Begin(std::span<const Claim> /*claims*/) {
  return std::make_unique<OneWriter>(*this);
}

absl::Status EmbeddedStore::Read(const Lookup& lookup) {
  const absl::ReaderMutexLock lock(&moving_counters_);
  return OneWriter(*this).Read(lookup);
}

absl::StatusOr<std::unique_ptr<RankingView>> EmbeddedStore::OpenRanking(const SetName& set) {
  return OpenResidentRanking(sets_, set);
}

absl::StatusOr<std::vector<Entry>> EmbeddedStore::ScanKeys(const SetName& set,
                                                           const KeyQuery& query) {
  return reader_.ScanKeys(set, query);
}

absl::StatusOr<MarkPage> EmbeddedStore::ScanMarks(const MarkQuery& query) {
  return marks_.Scan(query);
}

absl::Status EmbeddedStore::Snapshot(const SnapshotSink& sink) {
  return SendSnapshot(*database_, upkeep_, sink);
}

}  // namespace tally::embedded

absl::StatusOr<std::unique_ptr<tally::Store>> tally::OpenEmbeddedStore(
    const StoreOptions& options) {
  return embedded::EmbeddedStore::Open(options, {});
}
