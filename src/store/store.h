// The one interface to durable state. A store knows no counting rules: it keeps ranked sets and
// marks, and commits batches atomically. store/contract holds every store to this header.
//
// Every call blocks, for a bounded time, and may come from any thread. One thread at a time runs
// transactions, one after another, while several others read. Reads show only durable values.
// Failures are kUnavailable with a message that says what to do, and never hold a secret.
#pragma once

#include <absl/time/time.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.h"
#include "core/records.h"
#include "store/metric.h"
#include "store/ranking_view.h"

namespace tally {

enum class Outcome : std::uint8_t {
  kApplied,   // Durable.
  kConflict,  // Not applied, and never will be: something changed. Plan again.
  kRejected,  // Not applied, and never will be. Unless kUnavailable, smaller batches are tried.
  kUnknown,   // May be applied, now or later. Commit the same batch again to find out.
};

struct CommitResult {
  Outcome outcome = Outcome::kApplied;
  absl::Status cause;  // With kRejected and kUnknown.
};

// One attempt at one batch: any number of reads, then at most one batch. Destroying it without a
// commit abandons it. A store may keep the promise of Commit with locks or with preconditions.
class Transaction {
 public:
  virtual ~Transaction() = default;

  // Shows every batch that was applied, through any server, before the transaction began.
  virtual absl::Status Read(const Lookup& lookup) = 0;

  // Applies the batch only if each mark that it writes is as it was read, no exclusive batch on a
  // claimed board came after the first read, and no batch at all did on a board claimed
  // exclusively. After kUnknown it is called again with the same batch, which counts once however
  // often it is sent, until the outcome is known or the caller gives up.
  virtual CommitResult Commit(const Batch& batch) = 0;
};

// The marks of one kind. For kBoard and kToken, all of them; else those of one board's generation,
// of which a scan for gifts may ask for one key's or one subject's.
struct MarkQuery {
  MarkKind kind = MarkKind::kBoard;
  std::string board;
  Generation generation = 0;
  std::string key;
  std::string subject;
  std::string cursor;  // Empty at first.
  std::size_t limit = 0;
};

struct StoredMark {
  MarkName name;
  Mark mark;
};

// One bounded step of a scan, in any order. It may be empty and yet not the last.
struct MarkPage {
  std::vector<StoredMark> marks;
  std::string cursor;  // Empty at the end.
};

// The counters of a set in a fixed order of keys, which counting does not disturb.
struct KeyQuery {
  std::string prefix;
  std::string after;  // The last key of the previous page, or empty.
  std::size_t limit = 0;
};

// Something on this board changed: a count, a total, a ranking or a setting.
struct Change {
  std::string board;
  std::vector<std::string> keys;  // Whose all-time counts may have changed.
  bool any_key = false;           // The list is incomplete.
};

// Receives a snapshot. A failure ends it.
struct SnapshotSink {
  std::function<absl::Status(const StoredMark&)> mark;
  std::function<absl::Status(const SetName&, std::span<const Entry>)> counters;
};

struct StoreTraits {
  // Other servers may write too. If not, there are no conflicts and nothing cached goes stale.
  bool shared = false;
  // Boards may be placed on an app's own documents.
  bool has_documents = false;
  // How long settings and tokens may be used before they are read again.
  absl::Duration catalog_age = absl::InfiniteDuration();
  // How often a server with subscribers asks for Changes().
  absl::Duration change_interval = absl::InfiniteDuration();
  // The least time from the start of one batch to the start of the next.
  absl::Duration commit_interval = absl::ZeroDuration();
  // How long to go on settling conflicts and unknown outcomes before telling the caller.
  absl::Duration commit_patience = absl::Seconds(5);
  // A batch stops taking requests once it has this many operations. One request is never split.
  std::size_t batch_operations = 16384;
  // Requests that open more counters and marks than this are divided among several batches.
  std::size_t batch_records = SIZE_MAX;
  std::size_t reader_threads = 2;
};

class Store {
 public:
  virtual ~Store() = default;

  [[nodiscard]] virtual StoreTraits traits() const = 0;

  // The claims are in order of name. The transaction touches no other board.
  virtual std::unique_ptr<Transaction> Begin(std::span<const Claim> claims) = 0;

  // Counters and marks show this server's commits at once. On Google's stores, rankings and
  // summaries may follow a moment later. A batch that changes a kKey mark or retires a generation
  // shows whole or not at all.
  virtual absl::Status Read(const Lookup& lookup) = 0;
  virtual absl::StatusOr<std::unique_ptr<RankingView>> OpenRanking(const SetName& set) = 0;
  absl::StatusOr<Page> ReadPage(const SetName& set, const PageQuery& query) {
    TALLY_ASSIGN_OR_RETURN(const std::unique_ptr<RankingView> view, OpenRanking(set));
    view->EndWithNextRead();
    return view->ReadPage(query);
  }
  // Fewer than the limit only at the end.
  virtual absl::StatusOr<std::vector<Entry>> ScanKeys(const SetName& set,
                                                      const KeyQuery& query) = 0;
  virtual absl::StatusOr<MarkPage> ScanMarks(const MarkQuery& query) = 0;

  // Every mark and counter of one moment, less the retired generations, with each board's own mark
  // before anything else of that board. Holds up neither commits nor reads, however slow the sink.
  virtual absl::Status Snapshot(const SnapshotSink& sink) = 0;

  // What has become visible since the last call, other than at this server's own commits. It may
  // report too much, never too little. Called by one thread, and only while someone is watching.
  virtual absl::StatusOr<std::vector<Change>> Changes() { return std::vector<Change>(); }

  // Makes a set's summary agree with counters that others than Tally have written. Safe under
  // traffic.
  virtual absl::Status Recount(const SetName& /*set*/) { return absl::OkStatus(); }

  // Runs background work that the store asked an outside scheduler to call it back for. The store
  // checks the bearer token itself.
  virtual absl::Status RunTask(std::string_view /*bearer*/, std::string_view /*body*/) {
    return Error(ErrorCode::kNotFound, "this server schedules no tasks");
  }

  // Whether a write is expected to succeed now. Neither this nor Metrics() blocks.
  [[nodiscard]] virtual absl::Status Health() const = 0;
  [[nodiscard]] virtual std::vector<Metric> Metrics() const { return {}; }

  // The server is stopping: calls under way and later ones give up waiting within about a second.
  virtual void Interrupt() {}
};

}  // namespace tally
