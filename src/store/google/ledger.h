// A board's book-keeping: one head, and lanes while the board is busy.
//
// Every commit on a board rewrites its head or one open lane, under a precondition. That one write
// carries the batch's identity, its share of the totals and the keys that it leaves to roll up. A
// quiet board commits through its head and owes nothing afterwards. A busy one takes turns over its
// lanes, and a roll-up folds their entries into the head. An exclusive batch rewrites the head and
// every open lane, so it overlaps no other.
#pragma once

#include <absl/time/time.h>

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "store/google/context.h"

namespace tally::google {

// Who made a document's latest writes, so that a commit whose reply was lost can be looked up.
struct WriteLog {
  std::int64_t sequence = 0;  // How many writes there have been.
  std::vector<std::int64_t> ids;

  void Append(std::int64_t id);
  // Nothing if that write is yet to come, or was too long ago.
  [[nodiscard]] std::optional<std::int64_t> IdOfWrite(std::int64_t number) const;
};

// For servers with subscribers: the keys whose all-time counts changed.
struct ChangedKeys {
  std::set<std::string> keys;
  bool any = false;  // There were too many to list.
  std::size_t bytes = 0;

  void Add(const std::string& key);
  void Add(const ChangedKeys& more);
  void AddAll() { *this = {.any = true}; }
};

// What one batch did to one set.
struct Posting {
  Generation generation = 0;
  std::string period;
  // To the total, and to the number of documents that show a count.
  Summary added;
  // Keys whose documents do not yet show their sums.
  std::vector<std::string> pending;
};

struct LaneEntry {
  std::int64_t sequence = 0;
  std::vector<Posting> postings;
  ChangedKeys changed;
};

struct Lane {
  WriteLog log;
  std::vector<LaneEntry> entries;
};

// Later than any document, so that no batch adds one that the recount may be adding too.
inline constexpr absl::Time kWhileRecounting = absl::FromUnixSeconds(200'000'000'000);

// How long a server may use a cached board, and so a generation that another has retired.
inline constexpr absl::Duration kCatalogAge = absl::Seconds(1);
// Longer than that by the time for a slow commit and a slow read.
inline constexpr absl::Duration kRetiredKept = absl::Seconds(10);

struct GenerationState {
  Summary summary;  // Of all time, less what is still in the lanes.
  Placement placement;
  bool retired = false;  // Its documents are yet to be reclaimed.
  // If it has counters, they stay until then, for servers whose cached board still names it.
  std::optional<absl::Time> kept_until;

  // What the last recount found: strangers in its collection, and Firebase's counter extension.
  bool strangers = false;
  bool extension = false;
  std::int64_t recounts = 0;
  // The summary has the documents that were created by then.
  absl::Time counted_until = kWhileRecounting;
  bool owes_recount = false;
  bool partly_counted = false;  // So the total is not fit for total_document.
};

struct News {
  std::int64_t number = 0;
  absl::Time time;
  ChangedKeys changed;
};

struct Head {
  std::string board;
  WriteLog log;
  // The moment that its writer had read. Servers with subscribers query heads by it.
  absl::Time time = absl::UnixEpoch();
  bool counted = false;  // Its last write was an ordinary batch.

  std::size_t open_lanes = 0;
  std::vector<std::int64_t> folded;  // For each lane ever opened, the last entry rolled up.
  std::map<Generation, GenerationState> generations;
  std::vector<News> news;  // The latest, oldest first.

  // A server whose exclusive batch keeps losing asks the others to wait.
  absl::Time paused_until = absl::UnixEpoch();
  std::int64_t paused_by = 0;

  void Announce(absl::Time now, ChangedKeys changed);
  [[nodiscard]] bool has_chores() const;
  [[nodiscard]] SetName SetOf(Generation generation, std::string period = {}) const;
};

struct Ledger {
  Head head;
  std::vector<Lane> lanes;  // The open ones, with only the entries that are not yet folded.

  // What the lanes have yet to add to a set's summary.
  [[nodiscard]] Summary Unfolded(Generation generation, std::string_view period) const;
  [[nodiscard]] bool all_folded() const;
};

inline Summary operator+(const Summary& a, const Summary& b) {
  return {WrapAdd(a.total, b.total), a.size + b.size};
}

// The indexed fields of a head: its time in Unix microseconds, and 1 while it has work owing.
inline constexpr const char* kTimeField = "time";
inline constexpr const char* kBusyField = "busy";

// A missing document is an empty head or lane.
absl::StatusOr<Head> DecodeHead(const Document* document);
absl::StatusOr<Lane> DecodeLane(const Document* document);
absl::StatusOr<WriteLog> DecodeLog(const Document* document);
Summary DecodePeriod(const Document* document);

void Encode(const Head& head, Write& write);
void Encode(const Lane& lane, Write& write);
void Encode(const WriteLog& log, Write& write);
void EncodePeriod(const Summary& summary, Write& write);

}  // namespace tally::google
