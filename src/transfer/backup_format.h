// The backup file: JSON Lines, described in docs/operating.md. A header with the version comes
// first, then records, then the SHA-256 of all the lines before it. Records name no generation,
// since a restore gives each board a new one.
#pragma once

#include <absl/time/time.h>

#include <boost/json/value.hpp>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/records.h"
#include "store/store.h"
#include "transfer/sha256.h"

namespace tally::transfer {

inline constexpr int kBackupVersion = 1;

// Either counters of one set, or marks of one board, at most kMaxItems. The mark of a board or a
// token is alone in its record, and a board's comes before the rest of that board.
struct BackupRecord {
  std::string board;
  std::string period;
  std::vector<Entry> counters;
  std::vector<StoredMark> marks;
};

// Whether this mark makes something visible: a board or a token.
inline bool IsHead(MarkKind kind) { return kind == MarkKind::kBoard || kind == MarkKind::kToken; }

// Checks every name in it, and that this release can read a board's mark.
absl::StatusOr<BackupRecord> ParseRecord(const boost::json::value& json);

class BackupWriter {
 public:
  using Write = std::function<absl::Status(std::string_view)>;

  BackupWriter(Write write, absl::Time now);

  absl::Status AddMark(const StoredMark& stored);
  absl::Status AddCounters(const SetName& set, std::span<const Entry> entries);
  absl::Status Finish();
  // Ends the file with the cause instead of a checksum, if any of it has been written.
  void Abandon(const absl::Status& cause);

 private:
  // Starts a row, in a new record unless the open one has this start and room to spare.
  absl::Status StartRow(const std::string& record_start);
  void EndRecord();
  absl::Status Flush();

  Write write_;
  Sha256 digest_;
  std::string buffer_;
  std::string record_start_;  // Empty if no record is open.
  std::size_t record_rows_ = 0;
  bool written_ = false;
};

// Checks the header and the checksum of a backup that arrives in pieces.
class BackupVerifier {
 public:
  using OnRecord = std::function<absl::Status(std::string_view line)>;

  // Hands on each record's line, before the checksum is known.
  absl::Status Feed(std::string_view bytes, const OnRecord& on_record);
  // Gives the checksum of a backup that is whole.
  [[nodiscard]] absl::StatusOr<std::string> Finish() const;

 private:
  absl::Status TakeLine(const OnRecord& on_record);

  Sha256 digest_;
  std::string line_;
  std::size_t lines_ = 0;
  std::string checksum_;
};

}  // namespace tally::transfer
