#include "store/postgres/open.h"

#include "store/postgres/changes.h"
#include "store/postgres/lookup.h"
#include "store/postgres/monitor.h"
#include "store/postgres/rankings.h"
#include "store/postgres/scans.h"
#include "store/postgres/schema.h"
#include "store/postgres/sweep.h"
#include "store/postgres/transaction.h"

namespace tally {
namespace postgres {
namespace {

class PostgresStore final : public Store {
 public:
  PostgresStore(const StoreOptions& options, std::unique_ptr<Pool> pool)
      : options_(options),
        pool_(std::move(pool)),
        writer_(options.environment),
        changes_(*pool_),
        monitor_(options.location, *pool_),
        sweeper_(absl::Seconds(1), [this] { return Tidy(); }) {}

  ~PostgresStore() override { pool_->Stop(absl::ZeroDuration()); }

  [[nodiscard]] StoreTraits traits() const override {
    return {.shared = true,
            .catalog_age = absl::Milliseconds(250),
            .change_interval = absl::Milliseconds(200),
            .commit_interval = options_.commit_interval.value_or(absl::ZeroDuration()),
            .commit_patience = absl::Seconds(3),
            .reader_threads = 3};
  }

  std::unique_ptr<Transaction> Begin(std::span<const Claim> claims) override {
    return BeginTransaction(*pool_, writer_, claims, monitor_.Health());
  }

  absl::Status Read(const Lookup& lookup) override {
    Script script;
    AppendLookup(lookup, script);
    if (script.empty()) return absl::OkStatus();
    return Session(*pool_, Access::kRead).Finish(std::move(script), TimeoutFor(lookup));
  }

  absl::StatusOr<std::unique_ptr<RankingView>> OpenRanking(const SetName& set) override {
    return postgres::OpenRanking(*pool_, set);
  }

  absl::StatusOr<std::vector<Entry>> ScanKeys(const SetName& set, const KeyQuery& query) override {
    return postgres::ScanKeys(*pool_, set, query);
  }

  absl::StatusOr<MarkPage> ScanMarks(const MarkQuery& query) override {
    return postgres::ScanMarks(*pool_, query);
  }

  absl::Status Snapshot(const SnapshotSink& sink) override {
    return postgres::Snapshot(*pool_, sink);
  }

  absl::StatusOr<std::vector<Change>> Changes() override { return changes_.Read(writer_.id()); }

  [[nodiscard]] absl::Status Health() const override {
    TALLY_RETURN_IF_ERROR(monitor_.Health());
    return writer_.Health();
  }

  [[nodiscard]] std::vector<Metric> Metrics() const override { return pool_->Metrics(); }
  void Interrupt() override { pool_->Stop(absl::Seconds(1)); }

 private:
  absl::Duration Tidy() {
    return monitor_.Health().ok() ? Sweep(*pool_, options_.environment.now()) : absl::Seconds(1);
  }

  const StoreOptions options_;
  const std::unique_ptr<Pool> pool_;
  Writer writer_;
  ChangeReader changes_;
  Monitor monitor_;
  Periodic sweeper_;
};

}  // namespace
}  // namespace postgres

absl::StatusOr<std::unique_ptr<Store>> OpenPostgresStore(const StoreOptions& options) {
  auto pool = std::make_unique<postgres::Pool>(options.location);
  TALLY_RETURN_IF_ERROR(pool->Connect());
  TALLY_RETURN_IF_ERROR(postgres::Migrate(*pool));
  return std::make_unique<postgres::PostgresStore>(options, std::move(pool));
}

}  // namespace tally
