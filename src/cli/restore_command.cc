#include <cerrno>
#include <cstring>
#include <set>

#include "cli/client.h"
#include "cli/commands.h"
#include "cli/reply.h"
#include "cli/terminal.h"
#include "core/board.h"
#include "transfer/backup_format.h"
#include "transfer/text.h"

namespace tally::cli {
namespace {

using transfer::BackupRecord;

// Reads the whole file from its start, and gives its checksum.
absl::StatusOr<std::string> ReadBackup(
    std::FILE* file,
    const std::function<absl::Status(std::string_view line, const BackupRecord&)>& visit) {
  if (std::fseek(file, 0, SEEK_SET) != 0) {
    return Error(ErrorCode::kInvalid, "a restore checks its file first, so it cannot read a pipe");
  }
  const auto on_line = [&](std::string_view line) {
    const auto json = ParseReply(line);
    const auto record = transfer::ParseRecord(json.value_or(nullptr));
    if (record.ok()) return visit(line, *record);
    return Error(ErrorCode::kInvalid, "the backup is damaged: {}", MessageOf(record.status()));
  };
  transfer::BackupVerifier verifier;
  std::vector<char> block(1U << 16U);
  while (const std::size_t size = std::fread(block.data(), 1, block.size(), file)) {
    TALLY_RETURN_IF_ERROR(verifier.Feed({block.data(), size}, on_line));
  }
  if (std::ferror(file) == 0) return verifier.Finish();
  return Error(ErrorCode::kInvalid, "cannot be read: {}", std::strerror(errno));
}

bool IsHeadRecord(const BackupRecord& record) {
  return !record.marks.empty() && transfer::IsHead(record.marks[0].name.kind);
}

struct BackupContents {
  std::string checksum;
  std::vector<std::string> heads;  // The lines of boards and tokens.
  std::set<std::string> boards;
  std::size_t mapped_boards = 0;
  std::size_t counters = 0;
  std::size_t rows = 0;
};

absl::StatusOr<BackupContents> Inspect(std::FILE* file) {
  BackupContents contents;
  const auto visit = [&](std::string_view line, const BackupRecord& record) {
    contents.rows += record.counters.size() + record.marks.size();
    if (record.period.empty()) contents.counters += record.counters.size();
    if (IsHeadRecord(record)) {
      contents.heads.emplace_back(line);
      if (record.board.empty()) return absl::OkStatus();
      TALLY_ASSIGN_OR_RETURN(const Board board,
                             DecodeBoard(record.board, record.marks[0].mark.value));
      contents.boards.insert(board.name);
      if (board.settings.placement != Placement()) ++contents.mapped_boards;
    }
    if (contents.boards.contains(record.board)) return absl::OkStatus();
    return Error(ErrorCode::kInvalid, "the backup is damaged: it lacks the board {}", record.board);
  };
  TALLY_ASSIGN_OR_RETURN(contents.checksum, ReadBackup(file, visit));
  return contents;
}

// Packs records into steps, and sends a few dozen steps at a time.
class Stager {
 public:
  Stager(const Client& client, std::string_view id, std::size_t rows)
      : client_(client), id_(id), progress_("Restoring", rows) {}

  absl::Status Add(std::string_view line, std::size_t rows) {
    constexpr std::size_t kMaxWaitingSteps = 48;
    if (steps_.empty() || steps_.back().rows + rows > kMaxItems ||
        steps_.back().records.size() + line.size() > kMaxBodyBytes / 2) {
      if (steps_.size() == kMaxWaitingSteps) TALLY_RETURN_IF_ERROR(Flush());
      steps_.emplace_back();
    }
    Step& step = steps_.back();
    step.records.append(step.rows == 0 ? "" : ",").append(line);
    step.rows += rows;
    return absl::OkStatus();
  }

  absl::Status Flush() {
    TALLY_RETURN_IF_ERROR(Overlap(steps_.size(), [this](std::size_t i) {
      progress_.Advance(steps_[i].rows);
      const std::string body =
          fmt::format(R"({{"step":"stage","id":"{}","records":[{}]}})", id_, steps_[i].records);
      return client_.Insist("POST", "/v1/restore", body).status();
    }));
    steps_.clear();
    return absl::OkStatus();
  }

 private:
  struct Step {
    std::string records;
    std::size_t rows = 0;
  };

  const Client& client_;
  std::string_view id_;
  Progress progress_;
  std::vector<Step> steps_;
};

absl::Status Stage(const Client& client, std::string_view id, std::FILE* file,
                   const BackupContents& contents) {
  Stager stager(client, id, contents.rows);
  for (const std::string& line : contents.heads) TALLY_RETURN_IF_ERROR(stager.Add(line, 1));
  TALLY_RETURN_IF_ERROR(stager.Flush());
  const auto visit = [&](std::string_view line, const BackupRecord& record) {
    if (IsHeadRecord(record)) return absl::OkStatus();
    return stager.Add(line, record.counters.size() + record.marks.size());
  };
  TALLY_ASSIGN_OR_RETURN(const std::string checksum, ReadBackup(file, visit));
  if (checksum == contents.checksum) return stager.Flush();
  return Error(ErrorCode::kInvalid, "the file changed while it was being restored");
}

absl::Status Upload(const Client& client, std::FILE* file, const BackupContents& contents,
                    bool keep_documents) {
  TALLY_ASSIGN_OR_RETURN(
      const std::string text,
      client.Call("POST", "/v1/restore",
                  fmt::format(R"({{"step":"begin","backup":"{}","keep_documents":{}}})",
                              contents.checksum, keep_documents)));
  TALLY_ASSIGN_OR_RETURN(const auto begun, ParseReply(text));
  const std::string_view id = TextAt(begun, "id");
  absl::Status status;
  if (Member(begun, "staged") != true) status = Stage(client, id, file, contents);
  if (status.ok()) {
    status =
        client.Insist("POST", "/v1/restore", fmt::format(R"({{"step":"finish","id":"{}"}})", id))
            .status();
  }
  if (status.ok()) return status;
  return Error(CodeOf(status),
               "{}. The restore is not complete; the same command is safe to run again",
               MessageOf(status));
}

absl::Status RunRestore(const Arguments& arguments) {
  TALLY_ASSIGN_OR_RETURN(const Client client, Client::From(arguments));
  const std::string name = arguments.Text("FILE");
  TALLY_ASSIGN_OR_RETURN(const transfer::File file, transfer::OpenForReading(name));
  const auto contents = Inspect(file.get());
  if (!contents.ok()) {
    return Error(ErrorCode::kInvalid, "{}: {}. Nothing was changed", name,
                 MessageOf(contents.status()));
  }
  const std::string summary =
      fmt::format("{}, {} and {}", Plural(contents->boards.size(), "board"),
                  Plural(contents->counters, "counter"),
                  Plural(contents->heads.size() - contents->boards.size(), "token"));
  if (arguments.Has("--dry-run")) return Print(fmt::format("The backup is whole: {}.\n", summary));

  const bool keep_documents = arguments.Has("--keep-documents");
  TALLY_RETURN_IF_ERROR(Upload(client, file.get(), *contents, keep_documents));
  if (contents->mapped_boards > 0 && !keep_documents) {
    Note(fmt::format("{} no longer mapped onto an app's documents; --keep-documents keeps that.",
                     Plural(contents->mapped_boards, "board")));
  }
  return Print(fmt::format("Restored {}.\n", summary));
}

}  // namespace

Command RestoreCommand() {
  using enum Parameter::Kind;
  return {
      .name = "restore",
      .summary = "Load a backup into an empty server",
      .details =
          "It checks the whole file before anything changes. Boards appear only once all the data\n"
          "is in, and an interrupted restore can be run again. It needs the admin token.",
      .parameters = WithServerFlags({
          {"FILE", "", "What `tally backup` wrote", kPath},
          {"--dry-run", "", "Only check the file; this needs no server", kSwitch},
          {"--keep-documents", "",
           "Keep boards mapped onto an app's documents, and overwrite the counts there", kSwitch},
      }),
      .examples = {"tally restore tally.backup", "tally restore tally.backup --dry-run"},
      .run = RunRestore,
  };
}

}  // namespace tally::cli
