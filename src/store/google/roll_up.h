// Folds a board's lanes into its head, and writes the sums that they owe onto their documents. Any
// server may do it at any time: the head's precondition lets one of them win.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "store/google/draft.h"

namespace tally::google {

// A head's time may be this much older than its commit, and still be found by other servers' polls.
inline constexpr absl::Duration kPollOverlap = absl::Seconds(5);
// Enough for one server: at four commits in a rest, the fifth lane has always had its own.
inline constexpr std::size_t kLanesPerServer = 5;

void OpenLanes(Head& head, std::size_t count);

// Folds as many entries as fit one commit, and gives the keys that they changed. The caller goes on
// to write the head.
absl::StatusOr<ChangedKeys> Fold(Draft& draft, Ledger& ledger, bool wary);

// Makes these keys' documents show their sums. The caller goes on to write the head.
absl::Status RollUpKeys(Draft& draft, Head& head, const SetName& set,
                        std::span<const std::string> keys, bool wary);

struct RollUpOptions {
  bool at_once = false;  // Though the head has not had its rest.
  bool wary = false;     // See Counter::RollUp.
  // A slow batch is under way, so the board only looks quiet. To close its lanes would fail that
  // batch, whose reads would then be billed again.
  bool overtakes = false;
};

// What a board still needs.
struct Remainder {
  std::optional<absl::Duration> next_roll_up;
  bool chores = false;
  bool rolled_up = false;  // Just now.
};

// One commit for all the boards, so that documents which they share are written once. Closes the
// lanes of a board that has gone quiet, and opens more for one that lacks them.
absl::StatusOr<std::vector<Remainder>> RollUp(const Context& context,
                                              std::span<const std::string> boards,
                                              RollUpOptions options);

}  // namespace tally::google
