// A set as it lies on disk: a header with its summary, and its counters in pages of key order.
//
// A page is named by its last key, so one seek finds the page of a key. It speaks
// only for the keys above the name of the page before it. Pages can therefore be replaced from the
// front in many small writes, and a crash between two of them loses nothing.
#pragma once

#include <absl/functional/function_ref.h>

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/records.h"
#include "store/embedded/coding.h"
#include "store/embedded/database.h"
#include "store/embedded/journal.h"

namespace tally::embedded {

using CounterVisitor = absl::FunctionRef<bool(std::string_view key, Count count)>;

// An empty set has no header.
absl::StatusOr<Summary> ReadHeader(const Database& database, std::string_view set_key);
void StageHeader(std::string_view set_key, Summary summary, Writes& writes);
// The keys of the sets that have a header and begin with this prefix, in order.
absl::Status ListSets(const Database& database, const Moment& moment, std::string_view prefix,
                      absl::FunctionRef<absl::Status(std::string_view set_key)> visit);

// Turns counters, given in ascending order, into pages.
class PageWriter {
 public:
  // Receives each page's row, and must outlive the writer.
  using Sink = absl::FunctionRef<void(std::string_view key, std::string_view page)>;

  PageWriter(std::string_view set_key, Sink sink);

  void Add(std::string_view key, Count count);
  // Writes the page in hand, if there is one.
  void Finish();

  [[nodiscard]] std::string_view last_key() const { return last_key_; }

 private:
  std::string_view set_key_;
  Sink sink_;
  std::size_t page_bytes_;
  Encoder page_;
  std::string last_key_;
};

// The pages of one set, as they were when this was made.
class StoredSet {
 public:
  StoredSet(const Database& database, std::string_view set_key, const Moment& moment = nullptr);

  // Visits the counters from this key on, in ascending order, for as long as `visit` agrees. Unless
  // it starts at the front, the set must not be in the middle of a checkpoint.
  absl::Status Scan(std::string_view from, CounterVisitor visit);
  absl::Status Read(CounterRead& read);

  // Rewrites the pages that these counters fall in. They are in ascending order.
  absl::Status StageChanges(std::span<const CounterWrite> changes, Writes& writes);
  // Deletes the pages with names from `from` on, up to and with `through` if there is one.
  absl::Status StageDeletion(std::string_view from, std::optional<std::string_view> through,
                             Writes& writes);

 private:
  bool Seek(std::string_view key);
  [[nodiscard]] std::string_view page_name() const;
  // Tells whether `visit` agreed to the whole page.
  absl::StatusOr<bool> VisitPage(std::string_view from, CounterVisitor visit) const;

  const Database& database_;
  std::string_view set_key_;
  Cursor pages_;
};

}  // namespace tally::embedded
