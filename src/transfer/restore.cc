#include "core/board.h"
#include "core/key.h"
#include "core/string_map.h"
#include "fetch/json_fields.h"
#include "transfer/backup_format.h"
#include "transfer/calls.h"
#include "transfer/restore_journal.h"
#include "transfer/service.h"

namespace tally::transfer {
namespace {

using Phase = RestoreState::Phase;

// A function of the restore's id, so that a record sent twice gets the same generation. The one in
// the backup will not do: this store may have retired it.
Generation FreshGeneration(Generation id, std::string_view board) {
  Sha256 digest;
  digest.Add(fmt::format("{} {}", id, board));
  return MakeGeneration(std::stoull(digest.Hex().substr(0, 16), nullptr, 16));
}

class Restorer {
 public:
  Restorer(Engine& engine, const Caller& caller) : engine_(engine), journal_(engine, caller) {}

  absl::StatusOr<std::string> Run(const boost::json::value& body) {
    TALLY_ASSIGN_OR_RETURN(state_, journal_.ReadState());
    const std::string_view step = TextAt(body, "step");
    if (step == "begin") {
      TALLY_RETURN_IF_ERROR(Begin(TextAt(body, "backup"), IsTrue(body, "keep_documents")));
      return fmt::format(R"({{"id":"{}","staged":{}}})", state_.id,
                         state_.phase == Phase::kPublishing);
    }
    if (step != "stage" && step != "finish") {
      return Error(ErrorCode::kInvalid, "step must be begin, stage or finish, not {}", Quote(step));
    }
    if (state_.id == 0 || TextAt(body, "id") != std::to_string(state_.id) ||
        state_.phase == Phase::kAbandoned || (step == "stage" && state_.phase != Phase::kStaging)) {
      return Error(ErrorCode::kIdConflict, "this restore is over, or another has taken its place");
    }
    TALLY_RETURN_IF_ERROR(step == "stage" ? Stage(ItemsOf(Member(body, "records"))) : Finish());
    return "{}";
  }

 private:
  absl::Status Begin(std::string_view backup, bool keep_documents) {
    if (backup.size() != 2 * std::size_t{SHA256_DIGEST_LENGTH} ||
        backup.find_first_not_of("0123456789abcdef") != std::string_view::npos) {
      return Error(ErrorCode::kInvalid, "backup must be the checksum from the file's last line");
    }
    if (keep_documents && !engine_.store().traits().has_documents) {
      return Error(ErrorCode::kInvalid,
                   "only Firestore and Datastore can keep boards on an app's documents");
    }
    if (state_.phase == Phase::kPublishing && state_.backup == backup &&
        state_.keep_documents == keep_documents) {
      return absl::OkStatus();
    }
    TALLY_RETURN_IF_ERROR(RequireNo(MarkKind::kBoard));
    TALLY_RETURN_IF_ERROR(RequireNo(MarkKind::kToken));
    if (state_.phase != Phase::kDone) TALLY_RETURN_IF_ERROR(Abandon());
    state_ = {Phase::kStaging, MakeGeneration(engine_.environment().random()), keep_documents,
              std::string(backup)};
    return Enter(Phase::kStaging);
  }

  absl::Status Stage(std::span<const boost::json::value> records) {
    std::size_t rows = 0;
    for (const auto& json : records) {
      TALLY_ASSIGN_OR_RETURN(BackupRecord record, ParseRecord(json));
      rows += record.counters.size() + record.marks.size();
      if (rows > kMaxItems) {
        return Error(ErrorCode::kInvalid, "the records of one step hold at most {} rows",
                     kMaxItems);
      }
      const bool is_head = !record.marks.empty() && IsHead(record.marks[0].name.kind);
      TALLY_RETURN_IF_ERROR(is_head ? StageHead(record.marks[0]) : StageData(record));
    }
    return journal_.Commit();
  }

  absl::Status StageHead(StoredMark& head) {
    if (head.name.kind == MarkKind::kBoard) {
      TALLY_ASSIGN_OR_RETURN(Board board, DecodeBoard(head.name.board, head.mark.value));
      board.generation = FreshGeneration(state_.id, board.name);
      if (!state_.keep_documents) board.settings.placement = {};
      head.mark.value = EncodeBoard(board);
      boards_[head.name.board] = std::move(board);
    }
    journal_.AddWaiting(state_.id, head);
    return absl::OkStatus();
  }

  absl::Status StageData(BackupRecord& record) {
    if (!boards_.contains(record.board)) {
      TALLY_ASSIGN_OR_RETURN(const auto mark,
                             journal_.ReadWaiting(state_.id, BoardMarkName(record.board)));
      if (!mark) {
        return Error(ErrorCode::kInvalid, "the data of board {} came before the board itself",
                     Quote(record.board));
      }
      TALLY_ASSIGN_OR_RETURN(boards_[record.board], DecodeBoard(record.board, mark->value));
    }
    const Board& board = boards_.at(record.board);
    journal_.Put(SetOf(board, record.period), record.counters);
    for (StoredMark& stored : record.marks) {
      stored.name.generation = board.generation;
      journal_.Put(std::move(stored));
    }
    return absl::OkStatus();
  }

  absl::Status Finish() {
    if (state_.phase == Phase::kDone) return absl::OkStatus();
    TALLY_RETURN_IF_ERROR(Enter(Phase::kPublishing));
    TALLY_RETURN_IF_ERROR(journal_.Drain(state_.id, [this](const StoredMark& head) {
      journal_.Put(head);
      return absl::OkStatus();
    }));
    journal_.Discard(state_.id);
    return Enter(Phase::kDone);
  }

  // Leaves the last of its writes to the caller's commit.
  absl::Status Abandon() {
    TALLY_RETURN_IF_ERROR(Enter(Phase::kAbandoned));
    TALLY_RETURN_IF_ERROR(journal_.Drain(state_.id, [this](const StoredMark& head) {
      const std::string& board = head.name.board;
      if (!board.empty()) journal_.RetireGeneration(board, FreshGeneration(state_.id, board));
      return absl::OkStatus();
    }));
    journal_.Discard(state_.id);
    return absl::OkStatus();
  }

  absl::Status Enter(Phase phase) {
    state_.phase = phase;
    journal_.SetState(state_);
    return journal_.Commit();
  }

  absl::Status RequireNo(MarkKind kind) {
    MarkQuery query = {.kind = kind, .limit = 1};
    do {
      TALLY_ASSIGN_OR_RETURN(const MarkPage page, engine_.store().ScanMarks(query));
      if (!page.marks.empty()) {
        const MarkName& name = page.marks[0].name;
        return Error(ErrorCode::kIdConflict,
                     "the server is not empty: it has the {} {}. Restore into a server on a new "
                     "store, started without --demo",
                     kind == MarkKind::kBoard ? "board" : "token", Quote(name.board + name.key));
      }
      query.cursor = page.cursor;
    } while (!query.cursor.empty());
    return absl::OkStatus();
  }

  Engine& engine_;
  RestoreJournal journal_;
  RestoreState state_;
  StringMap<Board> boards_;  // As they will be published.
};

}  // namespace

absl::StatusOr<std::string> RestoreStep(Engine& engine, const Caller& caller,
                                        std::string_view json) {
  using enum boost::json::kind;
  TALLY_RETURN_IF_ERROR(RequireAdmin(engine, caller, ""));
  TALLY_ASSIGN_OR_RETURN(const auto body, ParseBody(json, {{"step", string},
                                                           {"backup", string},
                                                           {"keep_documents", bool_},
                                                           {"id", string},
                                                           {"records", array}}));
  return Restorer(engine, caller).Run(body);
}

}  // namespace tally::transfer
