// The embedded store, which joins the parts of this folder. Counts and rankings are served from
// memory, and RocksDB holds the truth. It has one writer, so no commit ever conflicts.
#pragma once

#include <absl/synchronization/mutex.h>

#include <memory>

#include "store/embedded/committer.h"
#include "store/embedded/database.h"
#include "store/embedded/directory.h"
#include "store/embedded/marks.h"
#include "store/embedded/resident_sets.h"
#include "store/embedded/set_reader.h"
#include "store/embedded/tuning.h"
#include "store/embedded/upkeep.h"
#include "store/options.h"
#include "store/store.h"

namespace tally::embedded {

class EmbeddedStore final : public Store {
 public:
  static absl::StatusOr<std::unique_ptr<EmbeddedStore>> Open(const StoreOptions& options,
                                                             const Tuning& tuning);

  [[nodiscard]] StoreTraits traits() const override { return traits_; }
  std::unique_ptr<Transaction> Begin(std::span<const Claim> claims) override;
  absl::Status Read(const Lookup& lookup) override;
  absl::StatusOr<std::unique_ptr<RankingView>> OpenRanking(const SetName& set) override;
  absl::StatusOr<std::vector<Entry>> ScanKeys(const SetName& set, const KeyQuery& query) override;
  absl::StatusOr<MarkPage> ScanMarks(const MarkQuery& query) override;
  absl::Status Snapshot(const SnapshotSink& sink) override;
  [[nodiscard]] absl::Status Health() const override { return database_->Health(); }
  [[nodiscard]] std::vector<Metric> Metrics() const override { return upkeep_.Metrics(); }

  // One round of what the store's own thread does.
  absl::Status RunUpkeep() { return upkeep_.RunRound(); }

 private:
  class OneWriter;

  EmbeddedStore(std::unique_ptr<Directory> directory, std::unique_ptr<Database> database,
                const StoreOptions& options, const Tuning& tuning);

  StoreTraits traits_;
  std::unique_ptr<Directory> directory_;
  std::unique_ptr<Database> database_;
  // A commit shows its marks before its counters. Readers wait out one whose marks say where
  // counters are.
  absl::Mutex moving_counters_;
  Marks marks_{*database_};
  ResidentSets sets_{*database_};
  SetReader reader_{*database_, sets_};
  Upkeep upkeep_;
  Committer committer_{*database_, marks_, sets_, upkeep_};
};

}  // namespace tally::embedded
