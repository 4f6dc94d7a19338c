// One batch of additions, read and planned as the engine would.
#pragma once

#include <string>
#include <vector>

#include "store/google/transaction.h"

namespace tally::google {

struct Step {
  SetName set;
  std::string key;
  Count amount = 0;
  CounterChange::Kind kind = CounterChange::Kind::kAdd;
};

// The steps name each counter once. A toggle is a mark that the batch creates if it is absent and
// deletes if not, as a like and its undo do.
class Plan {
 public:
  Plan(const Context& context, Writer& writer, std::vector<Step> steps,
       std::vector<MarkName> toggles = {});
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;

  absl::Status Read();
  CommitResult Commit() { return transaction_->Commit(batch_); }
  [[nodiscard]] const Batch& batch() const { return batch_; }

 private:
  const std::vector<Step> steps_;
  const std::vector<MarkName> toggles_;
  std::vector<SetName> sets_;
  std::optional<OptimisticTransaction> transaction_;
  Batch batch_;
};

}  // namespace tally::google
