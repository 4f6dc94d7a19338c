// What passes between the rules and a store: ranked sets of counters, marks, look-ups and batches.
#pragma once

#include <absl/status/status.h>

#include <compare>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/count.h"

namespace tally {

// Where an app's own queries find a board's sums: the board settings of the same names.
struct Placement {
  std::string document;  // Empty: Tally's own documents.
  std::string field = "count";
  std::string total_document;
  bool create_documents = false;

  bool operator==(const Placement&) const = default;
};

// One life of a board: random, positive, below 2^63, and never used again once retired. Deleting or
// emptying a board retires its generation, so one small write disowns all its sets and marks.
using Generation = std::uint64_t;

// A ranked set of counters, which keeps its own total and size. One never written reads as empty.
struct SetName {
  std::string board;
  Generation generation = 0;
  // Empty for all time. Otherwise a calendar period: "d2026-10-24", "w2026-10-19" (its Monday),
  // "m2026-10" or "y2026". In such a set, a counter whose count is 0 does not exist.
  std::string period;
  // Only on the all-time set of a board whose placement is not the default. No part of the name.
  std::shared_ptr<const Placement> placement;
};

struct Summary {
  Count total = 0;
  std::int64_t size = 0;

  bool operator==(const Summary&) const = default;
};

// The values are stored.
enum class MarkKind : std::uint8_t {
  kBoard = 'b',  // {board}: its generation and settings. Changes only in an exclusive batch.
  kToken = 't',  // {key: the token's name}.
  kKey = 'k',    // {board, generation, key}: its alias, and its own generation. Few keys have one.
  kTitle = 'n',  // {board, generation, key}.
  kId = 'i',     // {board, generation, subject}: a request id already seen. Always expires.
  kGift = 'g',   // {board, generation, key, subject}: what one user has given one key.
};

// The parts that a kind does not use are empty or 0. No part holds a control character.
struct MarkName {
  MarkKind kind = MarkKind::kBoard;
  std::string board;
  Generation generation = 0;
  std::string key;
  std::string subject;  // A digest of an id or user: 22 characters of base64url.

  auto operator<=>(const MarkName&) const = default;
  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, const MarkName& name) {
    return Hash::combine(std::move(hash), name.kind, name.board, name.generation, name.key,
                         name.subject);
  }
};

// A small record that must change in the same commit as the counters that it explains.
struct Mark {
  std::string value;  // Bytes that only the rules understand. A board's may reach about 1 MB.
  // Unix seconds, or 0 for never. From then on a store may return the mark or not (the rules check
  // for themselves), and in the end reclaims it.
  std::int64_t expires_at = 0;

  bool operator==(const Mark&) const = default;
};

// In each *Read below, the asker fills in the fields above the blank line and the store the rest.
struct CounterRead {
  std::uint32_t set = 0;  // An index into Lookup::sets.
  std::string_view key;

  bool exists = false;
  Count count = 0;
  std::uint64_t hint = 0;  // The store's own; handed back in this counter's CounterChange.
  // Why this one counter cannot be written: kNotFound for a missing document (it reads as 0),
  // kInvalid for a field that is no integer or a key that does not fit the placement.
  absl::Status refusal;
};

struct SummaryRead {
  std::uint32_t set = 0;

  Summary summary;
};

struct MarkRead {
  MarkName name;

  std::optional<Mark> mark;
};

// Which calendar sets a board has. It may name empty ones.
struct PeriodsRead {
  std::string board;
  Generation generation = 0;

  std::vector<std::string> periods;
};

// Many point reads in one round trip. Nothing is asked twice in one look-up or transaction.
struct Lookup {
  std::span<const SetName> sets;  // Within a transaction it only grows, so indexes stay good.
  std::span<CounterRead> counters;
  std::span<SummaryRead> summaries;
  std::span<MarkRead> marks;
  std::span<PeriodsRead> periods;
};

struct CounterChange {
  enum class Kind : std::uint8_t {
    kAdd,     // Add after - before, which fits a Count and may be 0. Creates the counter.
    kAssign,  // Make it `after`. Only on a board that the batch holds exclusively.
    kRemove,  // Likewise exclusive; `after` is 0.
  };

  std::uint32_t set = 0;  // An index into Batch::sets.
  Kind kind = Kind::kAdd;
  bool existed = false;  // `existed`, `before` and `hint` are as this transaction read them.
  std::string_view key;
  Count before = 0;
  Count after = 0;
  std::uint64_t hint = 0;
};

// One for each set that the batch changes. If the board is not held exclusively, others may have
// added to the set since `before` was read, and only the difference counts.
struct SummaryChange {
  std::uint32_t set = 0;
  Summary before;
  Summary after;
};

struct MarkChange {
  MarkName name;
  std::optional<Mark> mark;  // Nothing: delete it.
};

// Nothing will read or write this generation's sets and marks again. The store reclaims them in
// small steps, across restarts, and leaves an app's own documents as they are.
struct Retirement {
  std::string board;
  Generation generation = 0;
};

// Applied whole or not at all. Its transaction has read each counter, summary and mark in it, and
// each appears once.
struct Batch {
  std::span<const SetName> sets;  // As in the transaction's last look-up.
  std::vector<CounterChange> counters;
  std::vector<SummaryChange> summaries;
  std::vector<MarkChange> marks;
  std::vector<Retirement> retirements;

  [[nodiscard]] bool empty() const {
    return counters.empty() && marks.empty() && retirements.empty();
  }
};

// A board that a batch works on. An ordinary batch only adds to counters and changes marks, so it
// commutes with other ordinary batches. An exclusive one needs the whole board to stand still.
struct Claim {
  std::string board;  // Empty for the marks of no board: tokens.
  bool exclusive = false;

  bool operator==(const Claim&) const = default;
};

struct Entry {
  std::string key;
  Count count = 0;

  bool operator==(const Entry&) const = default;
};

}  // namespace tally
