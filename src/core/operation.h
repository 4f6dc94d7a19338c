// Everything that a caller can ask of Tally, whichever protocol it came by. Texts are views that
// must outlive the request. They arrive unchecked: the rules validate them.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <variant>

#include "core/count.h"
#include "core/records.h"
#include "core/rights.h"
#include "core/window.h"

namespace tally {

// Why less was applied than asked.
enum class Reason : std::uint8_t { kNone, kDuplicate, kUserLimit, kBot, kPrefetch };
std::string_view NameOf(Reason reason);

// An `id` or `user` that was not given. One given as "" is an error, so the two must differ.
using OptionalText = std::optional<std::string_view>;

// Writes. Unless said otherwise, Result has `key` and `count` as they are afterwards.

// Also `applied`, `reason` and, with a user, `mine`.
struct Increment {
  std::string_view key;
  Count by = 1;
  OptionalText id;
  OptionalText user;
  std::optional<std::int64_t> time;  // Unix seconds.
  Reason ignore = Reason::kNone;     // kBot or kPrefetch: answer as usual, but add nothing.
};

// As Increment, with `applied` negative or 0.
struct Undo {
  std::string_view key;
  OptionalText user;
};

// Also `existed`, and `changed` if the counter was created or its count moved.
struct SetCount {
  std::string_view key;
  std::optional<Count> count;
  std::optional<Count> if_count;  // Otherwise kCountChanged.
  OptionalText title;             // "" removes it.
  bool add = false;               // Add `count` to the all-time count instead, as an import may.
  // The conditions of Redis's ZADD. One that fails is no error: `changed` is false.
  bool only_new = false;
  bool only_existing = false;
  bool only_greater = false;
  bool only_less = false;
};

// From every window too, with its title and its users' gifts. Also `existed`. Deleting an alias
// removes only the alias.
struct DeleteKey {
  std::string_view key;
};

// The result is that of `into`, once the users' gifts have moved.
struct Merge {
  std::string_view from;
  std::string_view into;
};

// No result.
struct EraseUser {
  std::string_view user;
  bool keep_counts = false;
};

// Creates the board if need be. `detail` is a BoardInfo.
struct ConfigureBoard {
  std::string_view patch;  // A JSON object of settings, as the caller sent it.
};

// Only `existed`: whether it had counters.
struct DeleteBoard {
  bool keep_settings = false;  // Empty it instead.
};

// Fails with kIdConflict if this id was seen on the board before, which makes a whole atomic
// request safe to send again.
struct Once {
  std::string_view id;
};

// Of no board. `detail` is a TokenInfo with the secret, which is never shown again.
struct CreateToken {
  std::string_view json;  // {"name": "app", "rights": {"likes": ["read", "increment"]}}
};

struct RevokeToken {
  std::string_view name;
};

// For restoring a backup, and for the admin token alone: these write records as they are given.
// The operation's board is the record's. Totals wrap, since the order of a set's counters is free.
// A board's own mark is refused with kIdConflict if the board exists in another generation.
struct PutCounter {
  const SetName* set = nullptr;
  std::string_view key;
  Count count = 0;
};

struct PutMark {
  const MarkName* name = nullptr;
  const Mark* mark = nullptr;
};

// Gives up a generation that no board has taken on, such as that of an abandoned restore.
struct Retire {
  Generation generation = 0;
};

// Steps of a job, which only the engine submits. See core/board.h.
struct SettleGift {
  std::uint64_t job = 0;
  const MarkName* gift = nullptr;
};

struct FinishJob {
  std::uint64_t job = 0;
};

// Point reads. Each sees the writes before it in its request, and none after. In the result of a
// point read or a query, `existed` says whether it found a counter.

// `key`, `count` and, with a user, `mine`.
struct ReadCount {
  std::string_view key;
  OptionalText user;
  WindowAt window;
};

// `count` is the total, and `position` the number of counters (0 for a rolling window).
struct ReadTotal {
  WindowAt window;
};

// `detail` is a BoardInfo.
struct ReadBoard {};

// Succeeds if the caller has this right on the board; with no board, on the server. With no right,
// it only asks for a valid token.
struct Authorize {
  std::optional<Right> right;
};

// Queries. They run after all the writes of their request are committed.

// `detail` is a Ranking, with `next`.
struct Top {
  WindowAt window;
  std::size_t limit = 10;
  std::string_view cursor;
};

// `key`, `count`, `position` (its rank, from 1; 0 if it has none) and a Ranking.
struct Rank {
  std::string_view key;
  WindowAt window;
  std::size_t around = 0;
};

// By index from 0, both ends included, negative from the far end. `detail` is a Ranking whose
// ranks mean nothing.
struct Range {
  std::int64_t start = 0;
  std::int64_t stop = -1;
  bool descending = true;
};

// `count` and `position`: its index from 0.
struct IndexOf {
  std::string_view key;
  bool descending = true;
};

// `key` and a History with every day from `from` to `to`. Default: the last 30 days.
struct ReadHistory {
  OptionalText key;  // Without it, the total's.
  std::optional<absl::CivilDay> from;
  std::optional<absl::CivilDay> to;
};

// In order of key, hidden keys included, for export and search. `detail` is a Ranking with titles
// and `next`, whose ranks mean nothing.
struct ListCounters {
  WindowAt window;
  std::string_view prefix;
  std::string_view cursor;
  std::size_t limit = kMaxItems;
};

// Of no board. `detail` is the BoardList that the caller may read, or a TokenList.
struct ListBoards {};
struct ListTokens {};

// `detail` is an IgnoredList: the latest public hits on this server that did not count.
struct ListIgnored {};

// `count` is the total afterwards.
struct Recount {};

// Of no board, and needs no right: see Store::RunTask.
struct RunTask {
  std::string_view bearer;
  std::string_view body;
};

using Action = std::variant<Increment, Undo, SetCount, DeleteKey, Merge, EraseUser, ConfigureBoard,
                            DeleteBoard, Once, CreateToken, RevokeToken, PutCounter, PutMark,
                            Retire, SettleGift, FinishJob, ReadCount, ReadTotal, ReadBoard,
                            Authorize, Top, Rank, Range, IndexOf, ReadHistory, ListCounters,
                            ListBoards, ListTokens, ListIgnored, Recount, RunTask>;

// Reading a board that does not exist is kNotFound, or kUnauthorized without a token.
struct Operation {
  std::string_view board;
  Action action;
  // It stands or falls with the operation before it, as all do in an atomic request.
  bool with_previous = false;
};

}  // namespace tally
