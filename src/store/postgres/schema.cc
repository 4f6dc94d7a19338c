#include "store/postgres/schema.h"

#include <openssl/sha.h>

#include <algorithm>
#include <array>

#include "core/error.h"
#include "store/postgres/session.h"

namespace tally::postgres {
namespace {

// Migration n makes format n + 1 out of format n. A released one never changes. Text is in the
// collation "C", which is the order of bytes. Each is one DO block, since a pipeline takes single
// statements.
constexpr auto kMigrations = std::to_array<const char*>({R"(DO $migration$ BEGIN
  IF NOT EXISTS (SELECT FROM pg_namespace WHERE nspname = 'tally') THEN
    CREATE SCHEMA tally;
  END IF;

  CREATE TABLE tally.format (version integer PRIMARY KEY);
  INSERT INTO tally.format VALUES (0);

  CREATE TABLE tally.sets (
    id bigint PRIMARY KEY,
    generation bigint NOT NULL,
    total bigint NOT NULL,
    size bigint NOT NULL,
    board text COLLATE "C" NOT NULL,
    period text COLLATE "C" NOT NULL,
    UNIQUE (board, period, generation)
  ) WITH (fillfactor = 50);

  -- Each update leaves a dead entry in the ranking, most of them near the top, where readers have
  -- to step over them. So vacuum comes long before the usual fifth of the table is dead.
  CREATE TABLE tally.counters (
    set_id bigint NOT NULL,
    count bigint NOT NULL,
    key text COLLATE "C" NOT NULL,
    PRIMARY KEY (set_id, key)
  ) WITH (autovacuum_vacuum_scale_factor = 0.01, autovacuum_vacuum_threshold = 10000);
  CREATE INDEX counters_ranking ON tally.counters (set_id, count, key);

  CREATE TABLE tally.marks (
    generation bigint NOT NULL,
    expires_at bigint NOT NULL,
    kind text COLLATE "C" NOT NULL,
    board text COLLATE "C" NOT NULL,
    key text COLLATE "C" NOT NULL,
    subject text COLLATE "C" NOT NULL,
    value bytea NOT NULL,
    PRIMARY KEY (generation, kind, board, key, subject)
  ) WITH (autovacuum_vacuum_scale_factor = 0.05);
  CREATE INDEX marks_expiry ON tally.marks (expires_at) WHERE expires_at > 0;
  CREATE INDEX marks_giver ON tally.marks (subject, generation, board, key) WHERE kind = 'g';

  CREATE TABLE tally.writers (
    id bigint PRIMARY KEY,
    sequence bigint NOT NULL,
    written_at timestamptz NOT NULL DEFAULT now()
  ) WITH (fillfactor = 50);

  CREATE TABLE tally.changes (
    writer bigint NOT NULL,
    sequence bigint NOT NULL,
    written_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    board text COLLATE "C" NOT NULL,
    keys text NOT NULL,
    PRIMARY KEY (writer, sequence, board)
  ) WITH (toast_tuple_target = 8160);
  CREATE INDEX changes_age ON tally.changes (written_at);

  -- What is left to delete, and the last row deleted so far.
  CREATE TABLE tally.retired_sets (id bigint PRIMARY KEY, key text COLLATE "C" NOT NULL DEFAULT '');
  CREATE TABLE tally.retired_marks (
    generation bigint NOT NULL,
    board text COLLATE "C" NOT NULL,
    kind text COLLATE "C" NOT NULL,
    key text COLLATE "C" NOT NULL DEFAULT '',
    subject text COLLATE "C" NOT NULL DEFAULT '',
    PRIMARY KEY (generation, kind, board)
  );

  CREATE FUNCTION tally.expect_rows(actual bigint, expected bigint) RETURNS void
  LANGUAGE plpgsql AS $$ BEGIN
    IF actual <> expected THEN
      RAISE 'something other than Tally is changing tally.counters';
    END IF;
  END $$;

  CREATE VIEW tally.totals AS SELECT board, period, total, size, id AS set_id FROM tally.sets;
  CREATE VIEW tally.period_counts AS
    SELECT s.board, s.period, c.key, c.count
    FROM tally.sets s JOIN tally.counters c ON c.set_id = s.id WHERE s.period <> '';
  CREATE VIEW tally.counts AS
    SELECT s.board, c.key, c.count
    FROM tally.sets s JOIN tally.counters c ON c.set_id = s.id WHERE s.period = '';

  -- The planner cannot tell that a board is one set, so sorting a view reads the whole board. This
  -- function is inlined with the set's id as a constant, and sorting it walks the ranking's index.
  CREATE VIEW tally.set_counts AS SELECT set_id, key, count FROM tally.counters;
  CREATE FUNCTION tally.ranking(board text, period text DEFAULT '')
  RETURNS TABLE (key text, count bigint) LANGUAGE sql STABLE AS $$
    SELECT c.key, c.count FROM tally.set_counts c
    WHERE c.set_id = (SELECT t.set_id FROM tally.totals t WHERE t.board = $1 AND t.period = $2)
  $$;
END $migration$)"});

constexpr std::int64_t kFormat = kMigrations.size();
constexpr const char* kReadFormat = "SELECT version FROM tally.format";

absl::Status OtherFormat(std::int64_t format) {
  return Error(ErrorCode::kUnavailable,
               "the PostgreSQL schema tally has format {}, and this server knows format {}; run "
               "the newest Tally that has used it",
               format, kFormat);
}

// The format, or 0 if there is none, which stays so until the session ends.
absl::StatusOr<std::int64_t> LockFormat(Session& session) {
  bool exists = false;
  bool may_create = false;
  std::string encoding;
  const auto survey = [&](const Row& row) {
    exists = row.Number(0) != 0;
    may_create = row.Number(1) != 0;
    encoding = row.Text(2);
  };
  TALLY_RETURN_IF_ERROR(session.Run(
      {{"SELECT pg_advisory_xact_lock($1::integer, $2::integer)", {kLockClass, kBoardLocks}},
       {R"(SELECT EXISTS (SELECT FROM pg_tables
                          WHERE schemaname = 'tally' AND tablename = 'format'),
                  coalesce((SELECT has_schema_privilege(oid, 'CREATE') FROM pg_namespace
                            WHERE nspname = 'tally'),
                           has_database_privilege(current_database(), 'CREATE')),
                  current_setting('server_encoding'))",
        {},
        survey}},
      kLongTimeout));
  // SQL_ASCII keeps bytes as they come.
  if (encoding != "UTF8" && encoding != "SQL_ASCII") {
    return Error(ErrorCode::kUnavailable,
                 "the PostgreSQL database is in {}, which cannot hold every key; use one created "
                 "with ENCODING 'UTF8'",
                 encoding);
  }
  std::int64_t format = 0;
  if (exists) {
    TALLY_RETURN_IF_ERROR(session.Run(
        {{kReadFormat, {}, [&](const Row& row) { format = row.Number(0); }}}, kLongTimeout));
  } else if (!may_create) {
    return Error(ErrorCode::kUnavailable,
                 "this PostgreSQL role may not create Tally's tables; have the database's owner "
                 "run CREATE SCHEMA tally AUTHORIZATION followed by the role's name");
  }
  return format;
}

}  // namespace

absl::Status Migrate(Pool& pool) {
  Session session(pool, Access::kWrite);
  TALLY_ASSIGN_OR_RETURN(const std::int64_t format, LockFormat(session));
  if (format == kFormat) return absl::OkStatus();
  if (format > kFormat) return OtherFormat(format);

  Script script;
  // Waits out the older servers' batches. Their later ones find the new format, and stop.
  if (format > 0) script.push_back({"LOCK TABLE tally.format"});
  for (std::int64_t step = format; step < kFormat; ++step) script.push_back({kMigrations[step]});
  script.push_back({"UPDATE tally.format SET version = $1", {kFormat}});
  return session.Finish(std::move(script), kLongTimeout);
}

Statement CheckFormat(absl::Status& verdict) {
  return {kReadFormat, {}, [&verdict](const Row& row) {
            if (row.Number(0) != kFormat) verdict = OtherFormat(row.Number(0));
          }};
}

std::int64_t SetId(const SetName& set) {
  const std::string name = fmt::format("{}/{}/{}", set.board, set.generation, set.period);
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(name.data()), name.size(), digest.data());
  std::uint64_t id = 0;
  for (const unsigned char byte : std::span(digest).first<sizeof id>()) id = id << 8U | byte;
  return static_cast<std::int64_t>(id);
}

std::vector<std::int64_t> SetIds(std::span<const SetName> sets) {
  std::vector<std::int64_t> ids(sets.size());
  std::ranges::transform(sets, ids.begin(), SetId);
  return ids;
}

std::string PastEveryKey() {
  std::string text;
  while (text.size() <= kMaxKeyBytes) text += "\U0010FFFF";
  return text;
}

void MarkNames::Add(const MarkName& name) {
  generations.Add(static_cast<std::int64_t>(name.generation));
  kinds.Add(std::string(1, static_cast<char>(name.kind)));
  boards.Add(name.board);
  keys.Add(name.key);
  subjects.Add(name.subject);
}

std::vector<Parameter> MarkNames::Take() {
  return Parameters(generations, kinds, boards, keys, subjects);
}

}  // namespace tally::postgres
