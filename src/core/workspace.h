// The part of a store that one batch works on, with no I/O.
//
// The rules read and write it as if it held everything. Whatever they open that the store has not
// yet been asked for reads as absent, and makes the workspace incomplete. The engine then fetches
// all of that in one look-up and runs the rules again from the start, until a pass opens nothing
// new. "Absent" is nearly always a good enough guess to find the right records, so one look-up is
// usual, and each rule is plain sequential code that sees the writes before it.
#pragma once

#include <absl/time/civil_time.h>

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/board.h"
#include "core/counter_table.h"
#include "core/digest.h"
#include "core/mark_table.h"

namespace tally {

using BoardId = std::uint32_t;

// The boards that a group of requests names, as last seen. Null: it does not exist.
using KnownBoards = absl::flat_hash_map<std::string_view, BoardPtr, StringHash>;

class Workspace {
 public:
  // Starts afresh. With `verify`, each board's mark is asked for too, since `boards` may be stale.
  void Start(const KnownBoards& boards, bool verify, std::size_t expected_counters);
  // Starts another pass: forgets the plan, and keeps what the store has said.
  void Rewind();
  [[nodiscard]] bool first_pass() const { return passes_ == 1; }

  CounterTable& counters() { return counters_; }
  MarkTable& marks() { return marks_; }
  DigestMemo& digests() { return digests_; }

  // The name must stay valid until Start(). The empty one stands for what belongs to no board.
  BoardId OpenBoard(std::string_view name);
  // Null if it does not exist. Stays valid for the pass, even if it is replaced.
  [[nodiscard]] const Board* board(BoardId id) const { return boards_[id].planned.get(); }
  // Null deletes it. The generation that it had is retired unless the new one keeps it.
  void ReplaceBoard(BoardId id, BoardPtr board);
  [[nodiscard]] bool replaced_a_board() const { return !replaced_.empty(); }
  void Retire(BoardId id, Generation generation);
  void HoldExclusively(BoardId id) { boards_[id].exclusive = true; }

  // The sets of a board that exists.
  SetId AllTimeSet(BoardId id);
  SetId PeriodSet(BoardId id, Window::Unit unit, absl::CivilDay day);
  std::vector<SetId> EveryPeriodSet(BoardId id);

  struct Savepoint {
    std::size_t counters;
    std::size_t marks;
    std::size_t boards;
    std::size_t retirements;
  };
  [[nodiscard]] Savepoint Save() const {
    return {counters_.Savepoint(), marks_.Savepoint(), replaced_.size(), retirements_.size()};
  }
  void RollBack(const Savepoint& savepoint);

  [[nodiscard]] bool complete() const;
  // What to read from the store. Valid until the next pass.
  Lookup Ask();
  // What the plan needs of each board, in order of name.
  [[nodiscard]] std::vector<Claim> Claims() const;
  // The plan, once complete. Valid until the next pass.
  [[nodiscard]] Batch MakeBatch() const;

 private:
  struct RecentPeriod {
    absl::CivilDay day;
    SetId set;
  };
  struct BoardSlot {
    std::string_view name;
    BoardPtr planned;
    bool exclusive = false;
    // Shortcuts to the sets of `planned`.
    std::optional<SetId> all_time;
    std::array<std::optional<RecentPeriod>, 4> periods;

    void Hold(BoardPtr board);
  };
  struct Replaced {
    BoardId id;
    BoardPtr before;
  };

  const KnownBoards* known_ = nullptr;
  bool verify_ = false;
  int passes_ = 0;
  CounterTable counters_;
  MarkTable marks_;
  DigestMemo digests_;
  std::vector<BoardSlot> boards_;
  absl::flat_hash_map<std::string_view, BoardId, StringHash> board_ids_;
  BoardId last_board_ = 0;
  std::vector<Replaced> replaced_;
  std::vector<Retirement> retirements_;
  std::vector<PeriodsRead> periods_;
  std::size_t periods_asked_ = 0;
};

}  // namespace tally
