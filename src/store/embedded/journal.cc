#include "store/embedded/journal.h"

#include "store/embedded/keys.h"

namespace tally::embedded {
namespace {

// What a record costs beyond its contents, on disk and in a replay.
constexpr std::size_t kRecordOverheadBytes = 48;

void EncodeNames(const std::vector<std::string_view>& names, Encoder& out) {
  out.PutNumber(names.size());
  for (const std::string_view name : names) out.PutBytes(name);
}

void DecodeNames(Decoder& fields, std::vector<std::string_view>& names) {
  for (std::uint64_t left = fields.Number(); left > 0 && fields.ok(); --left) {
    names.push_back(fields.Bytes());
  }
}

bool DecodeRecord(std::string_view bytes, JournalRecord& record) {
  record.Clear();
  Decoder fields(bytes);
  DecodeNames(fields, record.sets);
  DecodeNames(fields, record.retired);
  while (!fields.done()) {
    CounterWrite& write = record.counters.emplace_back();
    const std::uint64_t tag = fields.Number();
    write.set = tag / 2;
    write.key = fields.Bytes();
    if (tag % 2 == 0) write.count = fields.SignedCount();
    if (tag / 2 >= record.sets.size() || write.key.size() > kMaxKeyBytes) return false;
  }
  return fields.ok();
}

}  // namespace

JournalPosition JournalPosition::After(const JournalRecord& record,
                                       std::size_t record_bytes) const {
  return {.sequence = sequence + 1,
          .bytes = bytes + record_bytes + kRecordOverheadBytes,
          .counters = counters + record.counters.size() + 1};
}

void EncodeRecord(const JournalRecord& record, Encoder& out) {
  EncodeNames(record.sets, out);
  EncodeNames(record.retired, out);
  for (const CounterWrite& write : record.counters) {
    out.PutNumber(std::uint64_t{write.set} * 2 + (write.count ? 0 : 1));
    out.PutBytes(write.key);
    if (write.count) out.PutCount(*write.count);
  }
}

absl::StatusOr<std::uint64_t> ReadCheckpoint(const Database& database, const Moment& moment) {
  Cursor row(database, Family::kSets, RowKey(kCheckpointRow), moment);
  if (row.First()) return ParseNumberKey(row.value());
  TALLY_RETURN_IF_ERROR(row.status());
  return 0;
}

absl::Status ReplayJournal(const Database& database, const Moment& moment, std::uint64_t after,
                           absl::FunctionRef<absl::Status(JournalRecord&, std::size_t)> replay) {
  Cursor rows(database, Family::kJournal, "", moment);
  JournalRecord record;
  for (bool more = rows.Seek(NumberKey(after + 1)); more; more = rows.Next()) {
    if (ParseNumberKey(rows.key()) != ++after || !DecodeRecord(rows.value(), record)) {
      return database.Malformed(fmt::format("journal record {} is missing or bad", after));
    }
    TALLY_RETURN_IF_ERROR(replay(record, rows.value().size()));
  }
  return rows.status();
}

}  // namespace tally::embedded
