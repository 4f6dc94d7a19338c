#include "store/postgres/changes.h"

#include <absl/strings/str_split.h>

#include <map>

#include "store/postgres/session.h"

namespace tally::postgres {
namespace {

// A row lists keys one to a line, as long as it fits a page. No key holds a control character.
constexpr std::size_t kMaxListBytes = 7000;
constexpr std::string_view kAnyKey = "\t";

constexpr const char* kRecordBatch = R"(
  WITH noted AS (INSERT INTO tally.writers (id, sequence) VALUES ($1, $2)
                 ON CONFLICT (id) DO UPDATE SET sequence = $2, written_at = now())
  INSERT INTO tally.changes (writer, sequence, board, keys) SELECT $1, $2, * FROM unnest($3, $4))";

constexpr const char* kReadLog = R"(
  SELECT w.id, c.sequence, c.board, c.keys
  FROM tally.writers w,
  LATERAL (SELECT sequence, board, keys FROM tally.changes
           WHERE writer = w.id AND sequence > coalesce($2[array_position($1, w.id)], 0)
           ORDER BY sequence) c
  WHERE w.id <> $3)";

constexpr const char* kReadWriters = "SELECT id, sequence FROM tally.writers";

constexpr const char* kReadBoards = R"(
  SELECT board FROM tally.marks WHERE generation = 0 AND kind = 'b'
  UNION SELECT board FROM tally.changes)";

}  // namespace

Statement RecordBatch(BatchId id, const Batch& batch) {
  std::map<std::string_view, std::string> lists;
  std::vector<std::string*> list_of_set(batch.sets.size());
  for (const CounterChange& change : batch.counters) {
    const SetName& set = batch.sets[change.set];
    std::string*& list = list_of_set[change.set];
    if (list == nullptr) list = &lists[set.board];
    if (!set.period.empty() || *list == kAnyKey) continue;
    list->append(change.key).push_back('\n');
    if (list->size() > kMaxListBytes) *list = kAnyKey;
  }
  for (const MarkChange& change : batch.marks) {
    const MarkKind kind = change.name.kind;
    if (kind == MarkKind::kId || kind == MarkKind::kGift) continue;
    std::string& list = lists[change.name.board];
    // Settings and aliases decide which counter a key stands for.
    if (kind != MarkKind::kTitle) list = kAnyKey;
  }
  for (const Retirement& retirement : batch.retirements) lists[retirement.board] = kAnyKey;

  Array boards(Type::kText);
  Array keys(Type::kText);
  for (const auto& [board, list] : lists) {
    boards.Add(board);
    keys.Add(list);
  }
  return {kRecordBatch, {id.writer, id.sequence, boards.Take(), keys.Take()}};
}

absl::StatusOr<std::vector<Change>> ChangeReader::Read(std::int64_t own_writer) {
  const auto now = std::chrono::steady_clock::now();
  // A row may have aged while its commit waited for a standby, so stay well within what is kept.
  const bool in_step = read_at_ && absl::FromChrono(now - *read_at_) < kChangesKept / 10;
  auto changes = in_step ? ReadLog(own_writer) : StartOver();
  if (changes.ok()) read_at_ = now;
  return changes;
}

absl::StatusOr<std::vector<Change>> ChangeReader::ReadLog(std::int64_t own_writer) {
  Array writers(Type::kBigint);
  Array sequences(Type::kBigint);
  for (const auto& [writer, sequence] : sequences_) {
    writers.Add(writer);
    sequences.Add(sequence);
  }
  absl::flat_hash_map<std::string, absl::flat_hash_set<std::string>> keys_of;
  const auto gather = [&](const Row& row) {
    sequences_[row.Number(0)] = row.Number(1);
    auto& keys = keys_of[std::string(row.Text(2))];
    for (const auto key : absl::StrSplit(std::string(row.Text(3)), '\n', absl::SkipEmpty())) {
      keys.emplace(key);
    }
  };
  TALLY_RETURN_IF_ERROR(
      Session(pool_, Access::kRead)
          .Finish({{kReadLog, {writers.Take(), sequences.Take(), own_writer}, gather}}));

  std::vector<Change> changes;
  for (const auto& [board, keys] : keys_of) {
    boards_.insert(board);
    changes.push_back({.board = board, .any_key = keys.contains(std::string(kAnyKey))});
    if (!changes.back().any_key) changes.back().keys.assign(keys.begin(), keys.end());
  }
  return changes;
}

absl::StatusOr<std::vector<Change>> ChangeReader::StartOver() {
  absl::flat_hash_map<std::int64_t, std::int64_t> sequences;
  absl::flat_hash_set<std::string> boards = {""};
  TALLY_RETURN_IF_ERROR(
      Session(pool_, Access::kRead)
          .Finish({{kReadWriters,
                    {},
                    [&](const Row& row) { sequences[row.Number(0)] = row.Number(1); }},
                   {kReadBoards, {}, [&](const Row& row) { boards.emplace(row.Text(0)); }}}));
  boards_.insert(boards.begin(), boards.end());
  std::vector<Change> changes;
  for (const std::string& board : boards_) changes.push_back({.board = board, .any_key = true});
  sequences_ = std::move(sequences);
  boards_ = std::move(boards);
  return changes;
}

}  // namespace tally::postgres
