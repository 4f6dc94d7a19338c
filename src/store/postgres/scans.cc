#include "store/postgres/scans.h"

#include <absl/strings/str_split.h>

#include "store/postgres/schema.h"
#include "store/postgres/session.h"

namespace tally::postgres {
namespace {

constexpr const char* kScanKeys = R"(
  SELECT key, count FROM tally.counters
  WHERE set_id = (SELECT id FROM tally.sets WHERE id = $1) AND key > $2 AND key >= $3 AND key < $4
  ORDER BY key LIMIT $5)";

// These four take a generation, a kind, then the board, key and subject to start after.
constexpr const char* kScanCatalog = R"(
  SELECT generation, kind, board, key, subject, value, expires_at FROM tally.marks
  WHERE generation = $1 AND kind = $2 AND (board, key, subject) > ($3, $4, $5)
  ORDER BY board, key, subject LIMIT $6)";

constexpr const char* kScanBoard = R"(
  SELECT generation, kind, board, key, subject, value, expires_at FROM tally.marks
  WHERE generation = $1 AND kind = $2 AND board = $3 AND (key, subject) > ($4, $5)
  ORDER BY key, subject LIMIT $6)";

constexpr const char* kScanKey = R"(
  SELECT generation, kind, board, key, subject, value, expires_at FROM tally.marks
  WHERE generation = $1 AND kind = $2 AND board = $3 AND key = $4 AND subject > $5
  ORDER BY subject LIMIT $6)";

// Unlike a plain equality, ANY keeps the subject in the ORDER BY, which only marks_giver provides.
constexpr const char* kScanGiver = R"(
  SELECT generation, kind, board, key, subject, value, expires_at FROM tally.marks
  WHERE kind = 'g' AND subject = ANY (ARRAY[$5]) AND generation = $1 AND board = $3 AND key > $4
  ORDER BY subject, key LIMIT $6)";

// Boards and tokens have generation 0, so they come first. A board's mark may be large.
constexpr const char* kDeclareMarks = R"(
  DECLARE marks NO SCROLL CURSOR FOR
  SELECT generation, kind, board, key, subject, value, expires_at FROM tally.marks m
  WHERE (generation, board) NOT IN (SELECT generation, board FROM tally.retired_marks)
  ORDER BY generation, kind)";
constexpr const char* kFetchFewMarks = "FETCH 16 FROM marks";
constexpr const char* kFetchManyMarks = "FETCH 4096 FROM marks";

constexpr const char* kDeclareCounters = R"(
  DECLARE counters NO SCROLL CURSOR FOR
  SELECT s.board, s.generation, s.period, c.key, c.count
  FROM (SELECT * FROM tally.sets ORDER BY board, period) s,
  LATERAL (SELECT key, count FROM tally.counters WHERE set_id = s.id ORDER BY key) c)";
constexpr const char* kFetchCounters = "FETCH 4096 FROM counters";

StoredMark MarkIn(const Row& row) {
  return {.name = {.kind = static_cast<MarkKind>(row.Number(1)),
                   .board = std::string(row.Text(2)),
                   .generation = static_cast<Generation>(row.Number(0)),
                   .key = std::string(row.Text(3)),
                   .subject = std::string(row.Text(4))},
          .mark = {.value = std::string(row.Text(5)), .expires_at = row.Number(6)}};
}

absl::Status SnapshotMarks(Session& session, const SnapshotSink& sink) {
  for (const char* fetch = kFetchFewMarks;;) {
    std::vector<StoredMark> marks;
    TALLY_RETURN_IF_ERROR(session.Run(
        {{fetch, {}, [&](const Row& row) { marks.push_back(MarkIn(row)); }}}, kLongTimeout));
    if (marks.empty()) return absl::OkStatus();
    for (const StoredMark& mark : marks) TALLY_RETURN_IF_ERROR(sink.mark(mark));
    if (marks.back().name.kind != MarkKind::kBoard) fetch = kFetchManyMarks;
  }
}

absl::Status SnapshotCounters(Session& session, const SnapshotSink& sink) {
  while (true) {
    std::vector<std::pair<SetName, std::vector<Entry>>> runs;
    const auto gather = [&](const Row& row) {
      const auto generation = static_cast<Generation>(row.Number(1));
      const SetName* last = runs.empty() ? nullptr : &runs.back().first;
      if (last == nullptr || last->board != row.Text(0) || last->generation != generation ||
          last->period != row.Text(2)) {
        runs.push_back({{std::string(row.Text(0)), generation, std::string(row.Text(2))}, {}});
      }
      runs.back().second.push_back({std::string(row.Text(3)), row.Number(4)});
    };
    TALLY_RETURN_IF_ERROR(session.Run({{kFetchCounters, {}, gather}}, kLongTimeout));
    if (runs.empty()) return absl::OkStatus();
    for (const auto& [set, entries] : runs) TALLY_RETURN_IF_ERROR(sink.counters(set, entries));
  }
}

}  // namespace

absl::StatusOr<std::vector<Entry>> ScanKeys(Pool& pool, const SetName& set, const KeyQuery& query) {
  std::vector<Entry> entries;
  const Statement scan = {
      kScanKeys,
      {SetId(set), query.after, query.prefix, query.prefix + PastEveryKey(),
       static_cast<std::int64_t>(query.limit)},
      [&](const Row& row) { entries.push_back({std::string(row.Text(0)), row.Number(1)}); }};
  TALLY_RETURN_IF_ERROR(Session(pool, Access::kRead).Finish({scan}, TimeoutFor(query.limit)));
  return entries;
}

absl::StatusOr<MarkPage> ScanMarks(Pool& pool, const MarkQuery& query) {
  // The cursor is the last mark's board, key and subject, one to a line.
  std::vector<std::string> after = {query.board, query.key, query.subject};
  if (!query.cursor.empty()) after = absl::StrSplit(query.cursor, '\n');
  TALLY_CHECK(after.size() == 3);
  const char* sql = kScanBoard;
  if (query.kind == MarkKind::kBoard || query.kind == MarkKind::kToken) sql = kScanCatalog;
  if (!query.key.empty()) sql = kScanKey;
  if (!query.subject.empty()) sql = kScanGiver;

  MarkPage page;
  const Statement scan = {
      sql,
      {static_cast<std::int64_t>(query.generation), std::string(1, static_cast<char>(query.kind)),
       after[0], after[1], after[2], static_cast<std::int64_t>(query.limit)},
      [&](const Row& row) { page.marks.push_back(MarkIn(row)); }};
  TALLY_RETURN_IF_ERROR(Session(pool, Access::kRead).Finish({scan}, TimeoutFor(query.limit)));
  if (!page.marks.empty() && page.marks.size() == query.limit) {
    const MarkName& last = page.marks.back().name;
    page.cursor = fmt::format("{}\n{}\n{}", last.board, last.key, last.subject);
  }
  return page;
}

absl::Status Snapshot(Pool& pool, const SnapshotSink& sink) {
  Session session(pool, Access::kSnapshot);
  TALLY_RETURN_IF_ERROR(session.Run({{kDeclareMarks}, {kDeclareCounters}}, kLongTimeout));
  TALLY_RETURN_IF_ERROR(SnapshotMarks(session, sink));
  return SnapshotCounters(session, sink);
}

}  // namespace tally::postgres
