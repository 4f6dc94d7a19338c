#include "store/postgres/writes.h"

#include "store/postgres/schema.h"

namespace tally::postgres {
namespace {

// Going by address saves a search of the index. A row moves only when someone without the board's
// lock changes it; then the batch must fail rather than miss it. The "+ 0" keeps the indexes out.
constexpr const char* kUpdateCounters = R"(
  WITH done AS (UPDATE tally.counters c SET count = q.count
                FROM unnest($1, $2, $3) q(address, set_id, count)
                WHERE c.ctid = q.address AND c.set_id + 0 = q.set_id RETURNING 1)
  SELECT tally.expect_rows(count(*), cardinality($1)) FROM done)";

constexpr const char* kDeleteCounters = R"(
  WITH done AS (DELETE FROM tally.counters c USING unnest($1, $2) q(address, set_id)
                WHERE c.ctid = q.address AND c.set_id + 0 = q.set_id RETURNING 1)
  SELECT tally.expect_rows(count(*), cardinality($1)) FROM done)";

constexpr const char* kInsertCounters =
    "INSERT INTO tally.counters (set_id, key, count) SELECT * FROM unnest($1, $2, $3)";

constexpr const char* kWriteSets = R"(
  INSERT INTO tally.sets (id, board, generation, period, total, size)
  SELECT * FROM unnest($1, $2, $3, $4, $5, $6)
  ON CONFLICT (board, period, generation) DO UPDATE
  SET total = excluded.total, size = excluded.size)";

constexpr const char* kWriteMarks = R"(
  INSERT INTO tally.marks (generation, kind, board, key, subject, value, expires_at)
  SELECT * FROM unnest($1, $2, $3, $4, $5, $6, $7)
  ON CONFLICT (generation, kind, board, key, subject) DO UPDATE
  SET value = excluded.value, expires_at = excluded.expires_at)";

constexpr const char* kDeleteMarks = R"(
  DELETE FROM tally.marks WHERE ctid = ANY (ARRAY(
    SELECT (SELECT ctid FROM tally.marks
            WHERE (generation, kind, board, key, subject) =
                  (q.generation, q.kind, q.board, q.key, q.subject))
    FROM unnest($1, $2, $3, $4, $5) q(generation, kind, board, key, subject))))";

// Without their rows in tally.sets the counters are out of every read and view at once.
constexpr const char* kRetire = R"(
  WITH q AS (SELECT * FROM unnest($1, $2) q(board, generation)),
  gone AS (DELETE FROM tally.sets s USING q
           WHERE s.board = q.board AND s.generation = q.generation RETURNING s.id),
  noted AS (INSERT INTO tally.retired_sets (id) SELECT id FROM gone ON CONFLICT DO NOTHING)
  INSERT INTO tally.retired_marks (generation, board, kind)
  SELECT generation, board, kind FROM q, unnest('{g,i,k,n}'::text[]) kind ON CONFLICT DO NOTHING)";

void AppendCounters(const Batch& batch, std::span<const std::int64_t> set_ids, Script& script) {
  struct Columns {
    Array addresses{Type::kRowAddress};
    Array sets{Type::kBigint};
    Array keys{Type::kText};
    Array counts{Type::kBigint};
  };
  Columns updated;
  Columns deleted;
  Columns inserted;
  for (const CounterChange& change : batch.counters) {
    const bool remains = change.kind != CounterChange::Kind::kRemove &&
                         (change.after != 0 || batch.sets[change.set].period.empty());
    if (remains == change.existed && (!remains || change.after == change.before)) continue;
    Columns& columns = !remains ? deleted : change.existed ? updated : inserted;
    columns.sets.Add(set_ids[change.set]);
    columns.counts.Add(change.after);
    if (change.existed) {
      columns.addresses.Add(static_cast<std::int64_t>(change.hint));
    } else {
      columns.keys.Add(change.key);
    }
  }
  if (!updated.sets.empty()) {
    script.push_back(
        {kUpdateCounters, Parameters(updated.addresses, updated.sets, updated.counts)});
  }
  if (!deleted.sets.empty()) {
    script.push_back({kDeleteCounters, Parameters(deleted.addresses, deleted.sets)});
  }
  if (!inserted.sets.empty()) {
    script.push_back({kInsertCounters, Parameters(inserted.sets, inserted.keys, inserted.counts)});
  }
}

void AppendSummaries(const Batch& batch, std::span<const std::int64_t> set_ids, Script& script) {
  if (batch.summaries.empty()) return;
  Array ids(Type::kBigint);
  Array boards(Type::kText);
  Array generations(Type::kBigint);
  Array periods(Type::kText);
  Array totals(Type::kBigint);
  Array sizes(Type::kBigint);
  for (const SummaryChange& change : batch.summaries) {
    const SetName& set = batch.sets[change.set];
    ids.Add(set_ids[change.set]);
    boards.Add(set.board);
    generations.Add(static_cast<std::int64_t>(set.generation));
    periods.Add(set.period);
    totals.Add(change.after.total);
    sizes.Add(change.after.size);
  }
  script.push_back({kWriteSets, Parameters(ids, boards, generations, periods, totals, sizes)});
}

void AppendMarks(const Batch& batch, Script& script) {
  MarkNames written;
  MarkNames deleted;
  Array values(Type::kBytes);
  Array expiries(Type::kBigint);
  for (const MarkChange& change : batch.marks) {
    (change.mark ? written : deleted).Add(change.name);
    if (!change.mark) continue;
    values.Add(change.mark->value);
    expiries.Add(change.mark->expires_at);
  }
  if (!values.empty()) {
    script.push_back({kWriteMarks, written.Take()});
    script.back().parameters.push_back(values.Take());
    script.back().parameters.push_back(expiries.Take());
  }
  if (!deleted.keys.empty()) script.push_back({kDeleteMarks, deleted.Take()});
}

void AppendRetirements(const Batch& batch, Script& script) {
  if (batch.retirements.empty()) return;
  Array boards(Type::kText);
  Array generations(Type::kBigint);
  for (const Retirement& retirement : batch.retirements) {
    boards.Add(retirement.board);
    generations.Add(static_cast<std::int64_t>(retirement.generation));
  }
  script.push_back({kRetire, Parameters(boards, generations)});
}

}  // namespace

void AppendWrites(const Batch& batch, Script& script) {
  const std::vector<std::int64_t> set_ids = SetIds(batch.sets);
  AppendCounters(batch, set_ids, script);
  AppendSummaries(batch, set_ids, script);
  AppendMarks(batch, script);
  AppendRetirements(batch, script);
}

}  // namespace tally::postgres
