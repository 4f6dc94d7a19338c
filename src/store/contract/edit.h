// Writes to a store the way the engine does: claim, read, then commit what follows from the reads.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "store/store.h"

namespace tally::contract {

struct CounterEdit {
  SetName set;
  std::string key;
  Count amount = 0;
  CounterChange::Kind kind = CounterChange::Kind::kAdd;
};

// What one batch should do. It names each counter and mark once.
struct Edit {
  std::vector<CounterEdit> counters;
  std::vector<MarkChange> marks;
  std::vector<Retirement> retirements;
  // Claim its boards exclusively even where nothing above needs that.
  bool exclusive = false;
};

MarkName BoardMark(std::string board);
MarkName TokenMark(std::string name);
// A mark of the set's board and generation. A subject is padded to the length of a digest.
MarkName MarkOf(MarkKind kind, const SetName& set, std::string key, std::string subject = "");
// An expiry that no test outlives.
std::int64_t Tomorrow();
SetName Period(SetName set, std::string period);

// One transaction that has read all that the edit touches. The edit must outlive it.
class Attempt {
 public:
  Attempt(Store& store, const Edit& edit);

  // What it found, in the order of the edit. A failed read leaves these blank.
  [[nodiscard]] const std::vector<CounterRead>& counters() const { return counters_; }
  [[nodiscard]] const std::vector<MarkRead>& marks() const { return marks_; }

  // Resends an unknown outcome for as long as the store's traits ask, and ends the transaction. A
  // failed read is kRejected.
  CommitResult Commit();

 private:
  std::uint32_t IndexOf(const SetName& set);
  [[nodiscard]] Batch Plan() const;

  const Edit& edit_;
  const absl::Duration patience_;
  std::vector<Claim> claims_;
  std::vector<SetName> sets_;
  std::vector<CounterRead> counters_;
  std::vector<SummaryRead> summaries_;
  std::vector<MarkRead> marks_;
  std::unique_ptr<Transaction> transaction_;
  absl::Status read_;
};

// Tries again after each conflict.
absl::Status Commit(Store& store, const Edit& edit);

}  // namespace tally::contract
