// A transaction that holds no locks: it reads one moment, and commits under preconditions.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "store/google/board_commit.h"
#include "store/store.h"

namespace tally::google {

// What one server remembers from transaction to transaction.
struct Writer {
  struct Attempts {
    absl::Time last_ordinary = absl::InfinitePast();
    absl::Time last = absl::InfinitePast();
    int exclusive_losses = 0;
  };

  std::int64_t id = 0;
  std::map<std::string, Attempts> boards;  // Of the last few seconds.
};

class OptimisticTransaction final : public Transaction {
 public:
  // The context and the writer must outlive it.
  OptimisticTransaction(const Context& context, Writer& writer, std::span<const Claim> claims);

  absl::Status Read(const Lookup& lookup) override;
  CommitResult Commit(const Batch& batch) override;

  // The heads as the commit leaves them, if it is applied.
  [[nodiscard]] std::vector<const Head*> heads();

 private:
  CommitResult FirstCommit(const Batch& batch);
  CommitResult Resend();
  void AskOthersToWait(const std::string& board);

  const Context& context_;
  Writer& writer_;
  Draft draft_;
  std::vector<BoardCommit> boards_;
  std::int64_t id_;
  // Once sent.
  std::vector<Write> writes_;
  Carrier carrier_;
};

}  // namespace tally::google
