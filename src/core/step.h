// One operation as the rules see it, and what all rules need: its board, keys, user and windows.
#pragma once

#include <absl/time/time.h>

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "core/marks.h"
#include "core/request.h"
#include "core/workspace.h"

namespace tally {

// What the rules know besides the store. The same in every pass over a batch.
struct Facts {
  absl::Time now;
  bool has_documents = false;
  std::function<std::uint64_t()> random;
  // Called for each key that a caller without a token creates. It may refuse.
  std::function<absl::Status(const Request&, const Board&)> admit_new_key;
};

// The counter that a key stands for.
struct Target {
  std::string_view key;  // Lives as long as the request.
  std::int64_t generation = 0;
};

// The calendar sets that make up a window: none for all time, several for a rolling one.
struct Span {
  Window::Unit unit = Window::Unit::kAllTime;
  absl::CivilDay last;
  int days = 1;
};

// Refuses a window that the board does not keep.
absl::StatusOr<Span> SpanOf(const Settings& settings, const WindowAt& window, absl::Time now);

class Step {
 public:
  Step(Workspace& workspace, const Facts& facts, Request& request, std::string_view board,
       Result& result)
      : workspace(workspace),
        facts(facts),
        request(request),
        result(result),
        board_name(board),
        board_id(workspace.OpenBoard(board)) {}

  Workspace& workspace;
  const Facts& facts;
  Request& request;
  Result& result;
  const std::string_view board_name;
  const BoardId board_id;
  std::optional<CounterId> shortcut;  // See core/shortcut.h.

  [[nodiscard]] bool is_public() const {
    return request.admission.role == Admission::Role::kPublic;
  }
  [[nodiscard]] CounterTable& counters() const { return workspace.counters(); }
  [[nodiscard]] MarkTable& marks() const { return workspace.marks(); }
  [[nodiscard]] DigestMemo& digests() const { return workspace.digests(); }

  [[nodiscard]] absl::Status RequireBoard() const;
  // Creates it if need be, for a caller with a token.
  absl::Status EnsureBoard();

  // The rest need the board to exist.
  [[nodiscard]] const Board& board() const { return *workspace.board(board_id); }
  [[nodiscard]] const Settings& settings() const { return board().settings; }
  void EditBoard(const std::function<void(Board&)>& edit);
  void Enable(bool Features::* feature);

  // Whether this caller's operations on this board may have shortcuts.
  [[nodiscard]] bool is_plain() const { return !is_public() && !board().features.key_marks; }

  // Lives as long as the request.
  absl::StatusOr<std::string_view> Normalize(std::string_view key);
  KeyState StateOf(std::string_view key);
  void SetState(std::string_view key, const KeyState& state);
  // Follows the aliases of a normalised key.
  Target Follow(std::string_view key);
  // Normalises and follows.
  absl::StatusOr<Target> Resolve(std::string_view key);

  CounterId AllTime(std::string_view key) {
    return counters().Open(workspace.AllTimeSet(board_id), key);
  }
  MarkId Open(MarkKind kind, std::string_view key, std::string_view subject = {});
  // Null also if it has expired.
  [[nodiscard]] const Mark* Live(MarkId mark) const;

  // The digest under which this caller's user is stored, or empty if there is none.
  [[nodiscard]] absl::StatusOr<std::string_view> SubjectOf(OptionalText user) const;
  [[nodiscard]] absl::CivilDay DayOf(absl::Time time) const;
};

}  // namespace tally
