// One commit in the making: the ledgers and counters that it has read, all of one moment, and the
// writes that it has decided on.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "store/google/counter.h"
#include "store/google/ledger.h"
#include "store/google/view.h"

namespace tally::google {

class Draft {
 public:
  explicit Draft(const Context& context, Moment moment = {})
      : context_(context), view_(context.database, moment), writes_(view_) {}

  [[nodiscard]] const Context& context() const { return context_; }
  View& view() { return view_; }
  Writes& writes() { return writes_; }

  // Each gives the same object when asked again. A ledger or counter is filled in by the next Load,
  // which takes two round trips however much is wanted.
  Ledger& LedgerOf(const std::string& board);
  absl::StatusOr<const SetLayout*> LayoutOf(const SetName& set);
  Counter& CounterOf(const SetLayout& layout, std::string_view key);
  void WantSummary(const SetName& set);
  absl::Status Load();

  // With what the lanes hold, if the board's ledger was loaded.
  absl::StatusOr<Summary> SummaryOf(const SetName& set);
  absl::StatusOr<std::vector<std::string>> PeriodsOf(const std::string& board,
                                                     Generation generation);

  // Adds to a summary. Only for a commit that goes on to write the board's head.
  void Post(Head& head, const Posting& posting);
  // Has WriteHead bring total_document up to date, though the total has not changed.
  void ShowTotal(const Head& head, Generation generation);
  absl::Status WriteHead(Head& head, std::int64_t id);
  void WriteLane(Ledger& ledger, std::size_t lane, std::int64_t id);

  // Sends the writes once.
  CommitResult Commit() { return context_.database.Commit(writes_.Take()); }

 private:
  [[nodiscard]] Path PeriodPath(const SetName& set) const;
  absl::Status LoadLanes(Ledger& ledger);
  [[nodiscard]] bool HasExtension(const SetName& set) const;

  const Context& context_;
  View view_;
  Writes writes_;
  std::map<std::string, Ledger> ledgers_;
  std::map<std::tuple<std::string, Generation, std::string>, SetLayout> layouts_;
  std::map<std::pair<const SetLayout*, std::string>, Counter> counters_;
  std::vector<Ledger*> new_ledgers_;
  std::vector<Counter*> new_counters_;
  std::map<Path, Summary> periods_;
  std::set<std::pair<std::string, Generation>> changed_totals_;
};

// Reads a board's ledger, lets `change` alter its head, and commits that once. If `change` gives
// false, there is nothing to do, and that counts as applied.
CommitResult AmendHead(const Context& context, const std::string& board, std::int64_t id,
                       const std::function<bool(Draft&, Head&)>& change);

// A commit's outcome, for work that is simply tried again if it may not have been applied.
absl::Status AsStatus(const CommitResult& result);

}  // namespace tally::google
