// Joins the protocol's parts to Google's APIs and to this process's threads.
#include <algorithm>
#include <mutex>

#include "store/google/caretaker.h"
#include "store/google/change_feed.h"
#include "store/google/lookup.h"
#include "store/google/marks.h"
#include "store/google/open.h"
#include "store/google/ranking.h"
#include "store/google/roll_up.h"
#include "store/google/snapshot.h"
#include "store/google/transaction.h"
#include "store/google_api/connect.h"

namespace tally::google {
namespace {

constexpr std::int64_t kFormatVersion = 1;
constexpr const char* kVersionField = "version";
constexpr absl::Duration kDefaultCommitInterval = absl::Milliseconds(250);
constexpr absl::Duration kProbeInterval = absl::Seconds(2);
// Time for the batch in flight and a last roll-up.
constexpr absl::Duration kStopGrace = absl::Milliseconds(800);

// Gives the time on the database's clock. `probe` writes even if there is no need.
absl::StatusOr<absl::Time> CheckFormat(const Context& context, bool probe) {
  const Path path = context.layout.Format();
  for (int tries = 0;; ++tries) {
    View view(context.database);
    view.Want(path);
    TALLY_RETURN_IF_ERROR(view.Fetch());
    const Document* format = view.Find(path);
    if (format != nullptr && format->Integer(kVersionField) != kFormatVersion) {
      return Error(ErrorCode::kUnavailable,
                   "this database holds Tally's format {}, and this release knows only format {}; "
                   "run a newer release",
                   format->Integer(kVersionField).value_or(0), kFormatVersion);
    }
    if (format != nullptr && !probe) return view.time();
    Writes writes(view);
    writes.IfUnchanged(path).fields[kVersionField] = Value::Integer(kFormatVersion);
    const CommitResult result = context.database.Commit(writes.Take());
    if (result.outcome == Outcome::kApplied) return view.time();
    if (result.outcome == Outcome::kRejected || tries == 20) return result.cause;
  }
}

class GoogleStore final : public Store {
 public:
  GoogleStore(const Address& address, const StoreOptions& options, bool uses_tasks)
      : commit_interval_(options.commit_interval.value_or(kDefaultCommitInterval)),
        client_(options.environment),
        database_(Connect(address, client_)),
        context_{.database = *database_,
                 .layout = {address.mode, address.space},
                 .environment = options.environment,
                 .rest = std::min(absl::Seconds(1), 4 * commit_interval_)},
        writer_{.id = context_.NewId()} {
    if (uses_tasks) tasks_.emplace(options, client_);
  }

  ~GoogleStore() override { client_.StopAfter(kStopGrace); }

  absl::Status Start() {
    TALLY_ASSIGN_OR_RETURN(const absl::Time now, CheckFormat(context_, false));
    feed_.emplace(context_, now);
    caretaker_.emplace(context_, client_, turns_, tasks_ ? &*tasks_ : nullptr);
    return absl::OkStatus();
  }

  [[nodiscard]] StoreTraits traits() const override {
    return {.shared = true,
            .has_documents = true,
            .catalog_age = kCatalogAge,
            .change_interval = absl::Seconds(1),
            .commit_interval = commit_interval_,
            .commit_patience = absl::Seconds(20),
            .batch_records = 2000,
            .reader_threads = 16};
  }

  std::unique_ptr<Transaction> Begin(std::span<const Claim> claims) override {
    return std::make_unique<TendedTransaction>(*this, claims);
  }

  absl::Status Read(const Lookup& lookup) override { return LookUpToRead(context_, lookup); }

  absl::StatusOr<std::unique_ptr<RankingView>> OpenRanking(const SetName& set) override {
    TALLY_ASSIGN_OR_RETURN(Ranking ranking, Ranking::Of(context_, set));
    return std::make_unique<Ranking>(std::move(ranking));
  }

  absl::StatusOr<std::vector<Entry>> ScanKeys(const SetName& set, const KeyQuery& query) override {
    TALLY_ASSIGN_OR_RETURN(Ranking ranking, Ranking::Of(context_, set));
    return ranking.ScanKeys(query);
  }

  absl::StatusOr<MarkPage> ScanMarks(const MarkQuery& query) override {
    Moment moment;
    return ScanMarksAt(context_, query, moment);
  }

  absl::Status Snapshot(const SnapshotSink& sink) override { return TakeSnapshot(context_, sink); }

  absl::StatusOr<std::vector<Change>> Changes() override { return feed_->Poll(); }

  absl::Status Recount(const SetName& set) override {
    TALLY_RETURN_IF_ERROR(RecountSet(context_, set, caretaker_->pace()));
    // So that the caller's next read of the total has what the lanes held, too.
    const Turns::Turn turn(turns_, {set.board});
    RollUp(context_, {&set.board, 1}, {.at_once = true, .overtakes = turn.overtakes()})
        .IgnoreError();
    return absl::OkStatus();
  }

  absl::Status RunTask(std::string_view bearer, std::string_view body) override {
    if (!tasks_) return Store::RunTask(bearer, body);
    TALLY_RETURN_IF_ERROR(tasks_->Authenticate(bearer));
    return caretaker_->RunTask(body);
  }

  [[nodiscard]] absl::Status Health() const override {
    const std::lock_guard lock(health_mutex_);
    return health_;
  }

  [[nodiscard]] std::vector<Metric> Metrics() const override {
    const Bill& bill = database_->bill();
    const auto metric = [](const char* name, const char* help, std::int64_t value) {
      return Metric{name, help, static_cast<double>(value)};
    };
    return {
        metric("tally_billed_reads_total", "Document reads that Google bills.", bill.reads),
        metric("tally_billed_writes_total", "Document writes that Google bills.", bill.writes),
        metric("tally_billed_deletes_total", "Document deletes that Google bills.", bill.deletes),
        metric("tally_roll_ups_total", "Roll-ups of a busy board.", caretaker_->roll_ups())};
  }

  void Interrupt() override {
    client_.StopAfter(kStopGrace);
    if (tasks_) tasks_->Interrupt();
  }

 private:
  // Waits for this server's roll-ups before it reads, and tells the caretaker what it leaves owing.
  class TendedTransaction final : public Transaction {
   public:
    TendedTransaction(GoogleStore& store, std::span<const Claim> claims)
        : store_(store),
          turn_(store.turns_, BoardsOf(claims)),
          inner_(store.context_, store.writer_, claims),
          start_(store.context_.environment.now()) {}

    absl::Status Read(const Lookup& lookup) override {
      absl::Status status = inner_.Read(lookup);
      store_.NoteFailure(status);
      return status;
    }

    CommitResult Commit(const Batch& batch) override {
      CommitResult result = inner_.Commit(batch);
      if (result.outcome == Outcome::kConflict) return result;
      if (result.outcome == Outcome::kApplied) store_.SetHealth(absl::OkStatus());
      store_.NoteFailure(result.cause);
      if (result.outcome == Outcome::kRejected) return result;

      // A roll-up also announces anew a head that came too late for other servers' polls.
      const bool slow = store_.context_.environment.now() - start_ > kPollOverlap / 2;
      for (const Head* head : inner_.heads()) {
        if (head->board.empty()) continue;
        if (head->open_lanes > 0 || head->has_chores() || slow) store_.caretaker_->Tend(*head);
      }
      std::set<MarkName> expiring;
      for (const auto& [name, mark] : batch.marks) {
        if (mark && mark->expires_at != 0)
          expiring.insert({name.kind, name.board, name.generation});
      }
      for (const MarkName& name : expiring) store_.caretaker_->SweepLater(name);
      return result;
    }

   private:
    static std::vector<std::string> BoardsOf(std::span<const Claim> claims) {
      std::vector<std::string> boards;
      for (const Claim& claim : claims) boards.push_back(claim.board);
      return boards;
    }

    GoogleStore& store_;
    const Turns::Turn turn_;
    OptimisticTransaction inner_;
    const absl::Time start_;
  };

  void SetHealth(absl::Status status) {
    const std::lock_guard lock(health_mutex_);
    health_ = std::move(status);
  }

  // A server that is not ready gets no traffic, so it has to find out by itself when it is again.
  void NoteFailure(const absl::Status& status) {
    if (status.ok() || CodeOf(status) != ErrorCode::kUnavailable) return;
    SetHealth(status);
    prober_.Add("probe", kProbeInterval, [this] {
      if (!Health().ok()) SetHealth(CheckFormat(context_, true).status());
      return Health().ok() ? std::nullopt : std::optional(kProbeInterval);
    });
  }

  const absl::Duration commit_interval_;
  RestClient client_;
  const std::unique_ptr<Database> database_;
  const Context context_;
  Writer writer_;
  Turns turns_;
  std::optional<CloudTasks> tasks_;
  std::optional<ChangeFeed> feed_;
  mutable std::mutex health_mutex_;
  absl::Status health_;
  Agenda prober_{1};
  std::optional<Caretaker> caretaker_;
};

}  // namespace
}  // namespace tally::google

namespace tally {

absl::StatusOr<std::unique_ptr<Store>> OpenGoogleStore(const StoreOptions& options) {
  TALLY_ASSIGN_OR_RETURN(const google::Address address, google::ParseAddress(options.location));
  if (!address.parameters.empty()) {
    return Error(ErrorCode::kInvalid,
                 "the store's URL takes no ?{}=", address.parameters.begin()->first);
  }
  TALLY_ASSIGN_OR_RETURN(const bool uses_tasks, google::CloudTasks::Wanted(options));
  auto store = std::make_unique<google::GoogleStore>(address, options, uses_tasks);
  TALLY_RETURN_IF_ERROR(store->Start());
  return store;
}

}  // namespace tally
