#include "transfer/backup_format.h"

#include <absl/strings/escaping.h>
#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>

#include "core/board.h"
#include "core/key.h"
#include "core/string_map.h"
#include "fetch/json_fields.h"
#include "transfer/json_text.h"
#include "transfer/service.h"

namespace tally::transfer {
namespace {

constexpr std::size_t kFlushBytes = 1U << 18U;
constexpr std::string_view kHeaderStart = R"({"tally_backup":)";
constexpr std::string_view kRecordStart = R"({"board":)";

absl::Status Malformed(std::string_view what) {
  return Error(ErrorCode::kInvalid, "a record has a malformed {}", what);
}

absl::StatusOr<Entry> ParseCounter(std::span<const boost::json::value> row) {
  if (row.size() != 2 || !row[1].is_int64()) return Malformed("counter");
  TALLY_RETURN_IF_ERROR(CheckText("key", TextOf(row[0]), kMaxKeyBytes));
  return Entry{std::string(TextOf(row[0])), row[1].get_int64()};
}

absl::StatusOr<StoredMark> ParseMark(const std::string& board,
                                     std::span<const boost::json::value> row) {
  static constexpr std::array kKinds = {MarkKind::kBoard, MarkKind::kToken, MarkKind::kKey,
                                        MarkKind::kTitle, MarkKind::kId,    MarkKind::kGift};
  if (row.size() != 5 || TextOf(row[0]).size() != 1 || !row[4].is_int64()) return Malformed("mark");
  StoredMark stored = {.name = {.kind = static_cast<MarkKind>(TextOf(row[0])[0]),
                                .board = board,
                                .key = std::string(TextOf(row[1])),
                                .subject = std::string(TextOf(row[2]))},
                       .mark = {.expires_at = row[4].get_int64()}};
  if (std::ranges::find(kKinds, stored.name.kind) == kKinds.end() ||
      board.empty() != (stored.name.kind == MarkKind::kToken) ||
      !absl::Base64Unescape(AbslView(TextOf(row[3])), &stored.mark.value)) {
    return Malformed("mark");
  }
  for (const std::string* part : {&stored.name.key, &stored.name.subject}) {
    if (!part->empty()) TALLY_RETURN_IF_ERROR(CheckText("name of a mark", *part, kMaxKeyBytes));
  }
  if (stored.name.kind == MarkKind::kBoard) {
    TALLY_RETURN_IF_ERROR(DecodeBoard(board, stored.mark.value).status());
  }
  return stored;
}

absl::Status NoBackup() {
  return Error(ErrorCode::kInvalid,
               "this is not a file that `tally backup` wrote; `tally import` reads counts");
}

absl::Status CheckHeader(std::string_view line) {
  const boost::json::value header = ParseOrNull(line);
  const auto* version = Member(header, "tally_backup").if_int64();
  if (version == nullptr || *version < 1) return NoBackup();
  if (*version <= kBackupVersion) return absl::OkStatus();
  return Error(ErrorCode::kInvalid,
               "the backup has format {} and this release reads up to {}; use a newer Tally",
               *version, kBackupVersion);
}

}  // namespace

absl::StatusOr<BackupRecord> ParseRecord(const boost::json::value& json) {
  static const RE2 period(R"(|[dw]\d{4,}-\d\d-\d\d|m\d{4,}-\d\d|y\d{4,})");
  BackupRecord record = {std::string(TextAt(json, "board")), std::string(TextAt(json, "period"))};
  const auto counters = ItemsOf(Member(json, "counters"));
  const auto marks = ItemsOf(Member(json, "marks"));
  if (counters.empty() == marks.empty()) return Malformed("list of rows");
  if (!RE2::FullMatch(record.period, period)) return Malformed("period");
  if (!record.board.empty() || !counters.empty()) {
    TALLY_RETURN_IF_ERROR(CheckBoardName(record.board));
  }
  for (const auto& row : counters) {
    TALLY_ASSIGN_OR_RETURN(record.counters.emplace_back(), ParseCounter(ItemsOf(row)));
  }
  for (const auto& row : marks) {
    TALLY_ASSIGN_OR_RETURN(record.marks.emplace_back(), ParseMark(record.board, ItemsOf(row)));
    if (IsHead(record.marks.back().name.kind) && marks.size() > 1) return Malformed("list of rows");
  }
  return record;
}

BackupWriter::BackupWriter(Write write, absl::Time now)
    : write_(std::move(write)),
      buffer_(fmt::format("{}{},\"created\":\"{}\"}}\n", kHeaderStart, kBackupVersion,
                          absl::FormatTime("%Y-%m-%dT%H:%M:%SZ", now, absl::UTCTimeZone()))) {}

absl::Status BackupWriter::AddMark(const StoredMark& stored) {
  const MarkName& name = stored.name;
  if (IsHead(name.kind)) EndRecord();
  TALLY_RETURN_IF_ERROR(StartRow(fmt::format(R"({}"{}","marks":[)", kRecordStart, name.board)));
  fmt::format_to(std::back_inserter(buffer_), R"(["{}",{},{},"{}",{}])",
                 static_cast<char>(name.kind), JsonText(name.key), JsonText(name.subject),
                 absl::Base64Escape(stored.mark.value), stored.mark.expires_at);
  if (IsHead(name.kind)) EndRecord();
  return absl::OkStatus();
}

absl::Status BackupWriter::AddCounters(const SetName& set, std::span<const Entry> entries) {
  const std::string start =
      fmt::format(R"({}"{}","period":"{}","counters":[)", kRecordStart, set.board, set.period);
  for (const Entry& entry : entries) {
    TALLY_RETURN_IF_ERROR(StartRow(start));
    AppendJsonRow({entry.key, entry.count}, buffer_);
  }
  return absl::OkStatus();
}

absl::Status BackupWriter::Finish() {
  EndRecord();
  TALLY_RETURN_IF_ERROR(Flush());
  return write_(fmt::format("{{\"sha256\":\"{}\"}}\n", digest_.Hex()));
}

void BackupWriter::Abandon(const absl::Status& cause) {
  if (written_) write_(fmt::format("{{\"error\":{}}}\n", JsonText(MessageOf(cause)))).IgnoreError();
}

absl::Status BackupWriter::StartRow(const std::string& record_start) {
  if (record_start == record_start_ && record_rows_ < kMaxItems && buffer_.size() < kFlushBytes) {
    buffer_ += ',';
    ++record_rows_;
    return absl::OkStatus();
  }
  EndRecord();
  if (buffer_.size() >= kFlushBytes / 2) TALLY_RETURN_IF_ERROR(Flush());
  record_start_ = record_start;
  record_rows_ = 1;
  buffer_ += record_start;
  return absl::OkStatus();
}

void BackupWriter::EndRecord() {
  if (!record_start_.empty()) buffer_ += "]}\n";
  record_start_.clear();
}

absl::Status BackupWriter::Flush() {
  digest_.Add(buffer_);
  written_ = true;
  absl::Status status = write_(buffer_);
  buffer_.clear();
  return status;
}

absl::Status BackupVerifier::Feed(std::string_view bytes, const OnRecord& on_record) {
  while (!bytes.empty()) {
    const std::size_t size = std::min(bytes.find('\n'), bytes.size() - 1) + 1;
    line_ += bytes.substr(0, size);
    bytes.remove_prefix(size);
    if (line_.ends_with('\n') || line_.size() > kMaxRestoreBodyBytes) {
      TALLY_RETURN_IF_ERROR(TakeLine(on_record));
      line_.clear();
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<std::string> BackupVerifier::Finish() const {
  if (lines_ == 0) return NoBackup();
  if (!checksum_.empty() && line_.empty()) return checksum_;
  return Error(ErrorCode::kInvalid, "the backup is cut short: it does not end with its checksum");
}

absl::Status BackupVerifier::TakeLine(const OnRecord& on_record) {
  const auto damaged = [this](std::string_view why) {
    return Error(ErrorCode::kInvalid, "the backup is damaged at line {}: {}", lines_, why);
  };
  if (++lines_ == 1) {
    digest_.Add(line_);
    return CheckHeader(line_);
  }
  if (!checksum_.empty()) return damaged("it goes on after its checksum");
  if (!line_.ends_with('\n')) return damaged("the line is too long");
  if (line_.starts_with(kRecordStart)) {
    digest_.Add(line_);
    return on_record(line_);
  }
  const boost::json::value last = ParseOrNull(line_);
  if (const std::string_view cause = TextAt(last, "error"); !cause.empty()) {
    return Error(ErrorCode::kUnavailable, "the server gave up on the backup: {}", cause);
  }
  if (TextAt(last, "sha256").empty()) return damaged("it is no record");
  checksum_ = digest_.Hex();
  if (TextAt(last, "sha256") == checksum_) return absl::OkStatus();
  return Error(ErrorCode::kInvalid, "the backup is damaged: its checksum does not match");
}

}  // namespace tally::transfer
