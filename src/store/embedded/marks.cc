#include "store/embedded/marks.h"

#include <absl/hash/hash.h>

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "store/embedded/coding.h"
#include "store/embedded/keys.h"

namespace tally::embedded {
namespace {

// How many rows that are not wanted one step of a scan may pass over.
constexpr std::size_t kMaxPassedRows = 10000;
// A seek costs about as much as stepping over this many rows.
constexpr std::size_t kRowsPerSeek = 8;

std::size_t HashOfName(const MarkName& name) { return absl::Hash<MarkName>{}(name); }

std::string PrefixOf(const MarkQuery& query) {
  const auto kind = static_cast<char>(query.kind);
  if (query.kind == MarkKind::kBoard || query.kind == MarkKind::kToken) return RowKey(kind);
  return RowKey(kind, LifeKey(query.board, query.generation),
                query.key.empty() ? "" : query.key + '\0');
}

// Moves from one gift to the next that may be this subject's, however many a key has.
bool SkipToSubject(Cursor& rows, std::string_view subject) {
  const std::string_view row = rows.key();
  const std::size_t subject_at = row.rfind('\0') + 1;
  std::string target(row.substr(0, subject_at));
  target = row.substr(subject_at) < subject ? target.append(subject) : KeyAfterAll(target);
  for (std::size_t steps = 0; steps < kRowsPerSeek; ++steps) {
    if (!rows.Next()) return false;
    if (rows.key() >= target) return true;
  }
  return rows.Seek(target);
}

}  // namespace

std::optional<Mark> DecodeMark(std::string_view value) {
  Decoder fields(value);
  Mark mark;
  mark.expires_at = fields.SignedCount();
  mark.value = fields.Bytes();
  if (!fields.ok()) return std::nullopt;
  return mark;
}

bool MarkHasExpired(std::string_view value, std::int64_t now_seconds) {
  const std::int64_t expires_at = Decoder(value).SignedCount();
  return expires_at != 0 && expires_at <= now_seconds;
}

absl::Status Marks::Load() {
  Cursor rows(database_, Family::kMarks, RowKey(static_cast<char>(MarkKind::kKey)));
  for (bool more = rows.First(); more; more = rows.Next()) {
    key_marks_.insert(HashOfName(ParseMarkKey(rows.key())));
  }
  return rows.status();
}

absl::Status Marks::Read(std::span<MarkRead> reads) const {
  if (reads.empty()) return absl::OkStatus();
  std::vector<MarkRead*> asked;
  {
    const std::scoped_lock lock(mutex_);
    for (MarkRead& read : reads) {
      read.mark.reset();
      if (read.name.kind != MarkKind::kKey || key_marks_.contains(HashOfName(read.name))) {
        asked.push_back(&read);
      }
    }
  }
  if (asked.empty()) return absl::OkStatus();
  std::vector<std::string> keys;
  keys.reserve(asked.size());
  for (const MarkRead* read : asked) keys.push_back(MarkKey(read->name));
  bool sound = true;
  TALLY_RETURN_IF_ERROR(
      database_.GetMany(Family::kMarks, keys, [&](std::size_t i, std::string_view value) {
        asked[i]->mark = DecodeMark(value);
        sound = sound && asked[i]->mark;
      }));
  return sound ? absl::OkStatus() : database_.Malformed("a bad mark");
}

absl::StatusOr<MarkPage> Marks::Scan(const MarkQuery& query) const {
  Cursor rows(database_, Family::kMarks, PrefixOf(query));
  const std::string ending = '\0' + query.subject;
  const std::size_t limit = std::max<std::size_t>(query.limit, 1);
  MarkPage page;
  bool more = rows.Seek(query.cursor);
  for (std::size_t passed = 0; more && page.marks.size() < limit && passed < kMaxPassedRows;) {
    if (query.subject.empty() || rows.key().ends_with(ending)) {
      std::optional<Mark> mark = DecodeMark(rows.value());
      if (!mark) return database_.Malformed("a bad mark");
      page.marks.push_back({ParseMarkKey(rows.key()), *std::move(mark)});
      more = rows.Next();
    } else {
      more = SkipToSubject(rows, query.subject);
      ++passed;
    }
  }
  TALLY_RETURN_IF_ERROR(rows.status());
  if (more) page.cursor = rows.key();
  return page;
}

void Marks::Stage(std::span<const MarkChange> changes, Writes& writes) {
  // In order of key, each row's place in RocksDB's skip list is a short way from the last.
  std::vector<std::string> keys;
  std::vector<std::pair<std::string_view, const MarkChange*>> rows;
  keys.reserve(changes.size());
  for (const MarkChange& change : changes) {
    rows.emplace_back(keys.emplace_back(MarkKey(change.name)), &change);
  }
  std::ranges::sort(rows, {}, [](const auto& row) { return row.first; });
  Encoder value;
  for (const auto& [key, change] : rows) {
    const auto& [name, mark] = *change;
    if (!mark) {
      writes.Delete(Family::kMarks, key);
      continue;
    }
    value.Clear();
    value.PutCount(mark->expires_at);
    value.PutBytes(mark->value);
    writes.Put(Family::kMarks, key, value.bytes());
    if (name.kind == MarkKind::kKey) {
      const std::scoped_lock lock(mutex_);
      key_marks_.insert(HashOfName(name));
    }
  }
}

}  // namespace tally::embedded
