// Whole boards and the server's own records: settings, deletion, tokens and restoring.
#include "core/digest.h"
#include "core/key.h"
#include "core/rules.h"
#include "core/token.h"

namespace tally {
namespace {

Summary AllTimeSummary(Step& step) {
  return step.counters().SummaryOf(step.workspace.AllTimeSet(step.board_id));
}

void StartGeneration(Step& step, Settings settings) {
  step.workspace.ReplaceBoard(step.board_id, std::make_shared<const Board>(Board{
                                                 .name = std::string(step.board_name),
                                                 .generation = MakeGeneration(step.facts.random()),
                                                 .settings = std::move(settings)}));
}

absl::Status CheckMayPlace(const Step& step) {
  constexpr std::string_view kNames = "document, field, total_document and create_documents";
  if (step.request.admission.role != Admission::Role::kRoot) {
    return Error(ErrorCode::kForbidden, "only the admin token may change {}", kNames);
  }
  if (!step.facts.has_documents) {
    return Error(ErrorCode::kInvalid, "{} need a firestore:// or datastore:// store", kNames);
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status Apply(Step& step, const ConfigureBoard& configure) {
  TALLY_RETURN_IF_ERROR(step.EnsureBoard());
  const Settings& before = step.settings();
  TALLY_ASSIGN_OR_RETURN(Settings after, PatchSettings(before, configure.patch));
  const bool placed = after.placement != before.placement;
  if (placed) TALLY_RETURN_IF_ERROR(CheckMayPlace(step));

  if (const std::string_view locked = LockedDifference(before, after); !locked.empty()) {
    step.workspace.HoldExclusively(step.board_id);
    if (AllTimeSummary(step).size > 0) {
      return Error(
          ErrorCode::kSettingLocked,
          "{} cannot change once a board has counts; to move them, create a new board with "
          "this setting, run `tally export {} > counts.csv`, then `tally import NEW_BOARD "
          "counts.csv`",
          locked, step.board_name);
    }
    // A store recounts the app's documents when it first meets their set: do not ask on a guess.
    if (!step.workspace.complete()) return absl::OkStatus();
  }
  if (after.placement.document != before.placement.document ||
      after.placement.field != before.placement.field) {
    StartGeneration(step, std::move(after));
  } else if (SettingsToJson(after) != SettingsToJson(before)) {
    step.EditBoard([&](Board& board) { board.settings = std::move(after); });
  }
  if (placed) step.counters().Touch(step.workspace.AllTimeSet(step.board_id));
  return Apply(step, ReadBoard());
}

absl::Status Apply(Step& step, const ReadBoard& /*read*/) {
  TALLY_RETURN_IF_ERROR(step.RequireBoard());
  const Summary summary = AllTimeSummary(step);
  step.result.existed = summary.size > 0;
  step.result.detail = std::make_unique<Detail>(
      BoardInfo{step.board().name, summary, SettingsToJson(step.settings())});
  return absl::OkStatus();
}

absl::Status Apply(Step& step, const DeleteBoard& deletion) {
  TALLY_RETURN_IF_ERROR(step.RequireBoard());
  step.result.existed = AllTimeSummary(step).size > 0;
  if (!deletion.keep_settings) {
    step.workspace.ReplaceBoard(step.board_id, nullptr);
    return absl::OkStatus();
  }
  if (!step.settings().placement.document.empty()) {
    return Error(ErrorCode::kInvalid,
                 "board {} counts in the app's own documents and cannot be emptied at once; delete "
                 "its keys, or delete the board to detach it",
                 step.board_name);
  }
  StartGeneration(step, step.settings());
  return absl::OkStatus();
}

absl::Status Apply(Step& step, const CreateToken& create) {
  TALLY_ASSIGN_OR_RETURN(Token token, ParseToken(create.json));
  const MarkId mark = step.marks().Open(TokenMarkName(token.name));
  if (step.marks().Get(mark) != nullptr) {
    return Error(ErrorCode::kIdConflict,
                 "there is already a token named {}; revoke it or choose another name", token.name);
  }
  TokenInfo info = InfoOf(token);
  const std::uint64_t random = step.facts.random();
  info.secret = MakeSecret(token.name, random, step.facts.random());
  token.secret_digest = Digest({info.secret});
  step.marks().Put(mark, Mark{EncodeToken(token)});
  step.result.detail = std::make_unique<Detail>(std::move(info));
  return absl::OkStatus();
}

absl::Status Apply(Step& step, const RevokeToken& revoke) {
  TALLY_RETURN_IF_ERROR(CheckTokenName(revoke.name));
  const MarkId mark = step.marks().Open(TokenMarkName(revoke.name));
  if (step.marks().Get(mark) == nullptr) {
    return Error(ErrorCode::kNotFound, "there is no token named {}", revoke.name);
  }
  step.marks().Put(mark, std::nullopt);
  return absl::OkStatus();
}

absl::Status Apply(Step& step, const PutCounter& put) {
  TALLY_CHECK(put.set->board == step.board_name);
  TALLY_RETURN_IF_ERROR(CheckText("key", put.key, kMaxKeyBytes));
  CounterTable& counters = step.counters();
  return counters.Put(counters.Open(counters.Open(*put.set), put.key), put.count);
}

absl::Status Apply(Step& step, const PutMark& put) {
  TALLY_CHECK(put.name->board == step.board_name);
  if (put.name->kind != MarkKind::kBoard) {
    step.marks().Put(step.marks().Open(*put.name), *put.mark);
    return absl::OkStatus();
  }
  TALLY_ASSIGN_OR_RETURN(Board board, DecodeBoard(step.board_name, put.mark->value));
  if (board.settings.placement != Placement()) TALLY_RETURN_IF_ERROR(CheckMayPlace(step));
  if (step.RequireBoard().ok()) {
    if (step.board().generation == board.generation) return absl::OkStatus();
    return Error(ErrorCode::kIdConflict, "board {} already exists", step.board_name);
  }
  step.workspace.ReplaceBoard(step.board_id, std::make_shared<const Board>(std::move(board)));
  return absl::OkStatus();
}

absl::Status Apply(Step& step, const Retire& retire) {
  if (step.RequireBoard().ok() && step.board().generation == retire.generation) {
    return Error(ErrorCode::kInvalid, "board {} is using that generation", step.board_name);
  }
  step.workspace.Retire(step.board_id, retire.generation);
  return absl::OkStatus();
}

}  // namespace tally
