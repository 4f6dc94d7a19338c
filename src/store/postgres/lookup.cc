#include "store/postgres/lookup.h"

#include "store/postgres/schema.h"

namespace tally::postgres {
namespace {

// Each statement's first column is the place, from 1, of the question that the row answers.
template <typename Read>
Read& Asked(std::span<Read> reads, const Row& row) {
  return reads[row.Number(0) - 1];
}

Statement ReadCounters(std::span<CounterRead> reads, std::span<const std::int64_t> set_ids) {
  Array ids(Type::kBigint);
  for (const std::int64_t id : set_ids) ids.Add(id);
  Array sets(Type::kBigint);
  Array keys(Type::kText);
  for (CounterRead& read : reads) {
    read = {.set = read.set, .key = read.key};
    sets.Add(std::int64_t{read.set} + 1);
    keys.Add(read.key);
  }
  // A retired set has no id, so what is left of its counters is not found. With a plain equality,
  // the planner may as well search the set's whole ranking for the key.
  return {R"(SELECT q.n, c.count, c.ctid FROM unnest($2, $3) WITH ORDINALITY q(set, key, n),
             LATERAL (SELECT count, ctid FROM tally.counters
                      WHERE set_id = (ARRAY(SELECT coalesce((SELECT id FROM tally.sets
                                                             WHERE id = asked), 0)
                                            FROM unnest($1) asked))[q.set]
                        AND key BETWEEN q.key AND q.key
                      ORDER BY key LIMIT 1) c)",
          Parameters(ids, sets, keys), [reads](const Row& row) {
            CounterRead& read = Asked(reads, row);
            read.exists = true;
            read.count = row.Number(1);
            read.hint = row.Number(2);
          }};
}

Statement ReadSummaries(std::span<SummaryRead> reads, std::span<const std::int64_t> set_ids) {
  Array sets(Type::kBigint);
  for (SummaryRead& read : reads) {
    read.summary = {};
    sets.Add(set_ids[read.set]);
  }
  return {R"(SELECT q.n, s.total, s.size FROM unnest($1) WITH ORDINALITY q(id, n),
             LATERAL (SELECT total, size FROM tally.sets WHERE id = q.id LIMIT 1) s)",
          Parameters(sets), [reads](const Row& row) {
            Asked(reads, row).summary = {.total = row.Number(1), .size = row.Number(2)};
          }};
}

Statement ReadMarks(std::span<MarkRead> reads) {
  MarkNames names;
  for (MarkRead& read : reads) {
    read.mark.reset();
    names.Add(read.name);
  }
  return {R"(SELECT q.n, m.value, m.expires_at
             FROM unnest($1, $2, $3, $4, $5)
                  WITH ORDINALITY q(generation, kind, board, key, subject, n),
             LATERAL (SELECT value, expires_at FROM tally.marks
                      WHERE (generation, kind, board, key, subject) =
                            (q.generation, q.kind, q.board, q.key, q.subject) LIMIT 1) m)",
          names.Take(), [reads](const Row& row) {
            Asked(reads, row).mark = Mark{std::string(row.Text(1)), row.Number(2)};
          }};
}

Statement ReadPeriods(std::span<PeriodsRead> reads) {
  Array boards(Type::kText);
  Array generations(Type::kBigint);
  for (PeriodsRead& read : reads) {
    read.periods.clear();
    boards.Add(read.board);
    generations.Add(static_cast<std::int64_t>(read.generation));
  }
  return {R"(SELECT q.n, s.period FROM unnest($1, $2) WITH ORDINALITY q(board, generation, n),
             LATERAL (SELECT period FROM tally.sets
                      WHERE board = q.board AND period > '' AND generation = q.generation
                      ORDER BY period) s)",
          Parameters(boards, generations),
          [reads](const Row& row) { Asked(reads, row).periods.emplace_back(row.Text(1)); }};
}

}  // namespace

void AppendLookup(const Lookup& lookup, Script& script) {
  const std::vector<std::int64_t> set_ids = SetIds(lookup.sets);
  if (!lookup.marks.empty()) script.push_back(ReadMarks(lookup.marks));
  if (!lookup.counters.empty()) script.push_back(ReadCounters(lookup.counters, set_ids));
  if (!lookup.summaries.empty()) script.push_back(ReadSummaries(lookup.summaries, set_ids));
  if (!lookup.periods.empty()) script.push_back(ReadPeriods(lookup.periods));
}

absl::Duration TimeoutFor(const Lookup& lookup) {
  return TimeoutFor(lookup.counters.size() + lookup.marks.size());
}

}  // namespace tally::postgres
