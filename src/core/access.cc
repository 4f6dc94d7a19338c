#include "core/access.h"

#include <algorithm>
#include <array>

#include "core/key.h"
#include "core/token.h"

namespace tally {
namespace {

enum class Scope : std::uint8_t {
  kBoard,     // The right on the operation's board.
  kSettings,  // The same, but never for the public.
  kServer,    // The right on "*".
  kAnyToken,
  kRoot,  // The admin token, or the engine itself.
  kAnyone,
};

struct Demand {
  Stage stage = Stage::kWrite;
  Scope scope = Scope::kRoot;
  Right right = Right::kAdmin;
};

using Demands = std::array<Demand, std::variant_size_v<Action>>;

template <typename... Kinds>
constexpr void Declare(Demands& demands, Demand demand) {
  ((demands[Action(std::in_place_type<Kinds>).index()] = demand), ...);
}

// What is not declared is a write for the admin token alone.
constexpr Demands kDemands = [] {
  Demands all{};
  Declare<Increment, Undo>(all, {Stage::kWrite, Scope::kBoard, Right::kIncrement});
  Declare<SetCount, DeleteKey, Merge, EraseUser, ConfigureBoard, DeleteBoard, Once>(
      all, {Stage::kWrite, Scope::kBoard, Right::kAdmin});
  Declare<CreateToken, RevokeToken>(all, {Stage::kWrite, Scope::kServer, Right::kAdmin});
  Declare<ReadCount, ReadTotal>(all, {Stage::kRead, Scope::kBoard, Right::kRead});
  Declare<ReadBoard>(all, {Stage::kRead, Scope::kSettings, Right::kRead});
  Declare<Authorize>(all, {Stage::kRead, Scope::kAnyToken});
  Declare<Top, Rank, Range, IndexOf, ReadHistory>(all,
                                                  {Stage::kQuery, Scope::kBoard, Right::kRank});
  Declare<ListCounters>(all, {Stage::kQuery, Scope::kSettings, Right::kRead});
  Declare<ListIgnored, Recount>(all, {Stage::kQuery, Scope::kBoard, Right::kAdmin});
  Declare<ListBoards>(all, {Stage::kQuery, Scope::kAnyToken});
  Declare<ListTokens>(all, {Stage::kQuery, Scope::kServer, Right::kAdmin});
  Declare<RunTask>(all, {Stage::kQuery, Scope::kAnyone});
  return all;
}();

Demand DemandOf(const Operation& operation) {
  const auto* authorize = std::get_if<Authorize>(&operation.action);
  if (authorize != nullptr && authorize->right) {
    return {Stage::kRead, operation.board.empty() ? Scope::kServer : Scope::kBoard,
            *authorize->right};
  }
  return kDemands[operation.action.index()];
}

absl::Status CheckToken(const Grants& grants, std::string_view board, const Demand& demand) {
  if (demand.scope == Scope::kAnyToken) return absl::OkStatus();
  if (demand.scope == Scope::kRoot) {
    return Error(ErrorCode::kForbidden, "only the admin token may do this");
  }
  if (demand.scope == Scope::kServer) board = "*";
  if (RightsOn(grants, board).Has(demand.right)) return absl::OkStatus();
  return Error(ErrorCode::kForbidden, "this token lacks the right {} on {}",
               NameOf(demand.right == Right::kRank ? Right::kRead : demand.right),
               board == "*" ? "\"*\"" : fmt::format("board {}", board));
}

absl::Status CheckPublicWrite(const Caller& caller, const Operation& operation,
                              const Settings& settings) {
  // A mobile app, which has only its ID token, sends no Origin.
  const bool is_app = !caller.firebase_uid.empty() && caller.origin.empty();
  if (settings.origins && !is_app &&
      std::ranges::find(*settings.origins, caller.origin) == settings.origins->end()) {
    return Error(ErrorCode::kForbidden, "the Origin {} is not among this board's origins",
                 Quote(caller.origin));
  }
  const auto* increment = std::get_if<Increment>(&operation.action);
  if (increment == nullptr) return absl::OkStatus();
  if (increment->time) return Error(ErrorCode::kForbidden, "setting time needs a token");
  const Count most = settings.user_limit.value_or(1);
  if (increment->by < 1 || increment->by > most) {
    return Error(ErrorCode::kForbidden, "without a token, by must be {}",
                 most == 1 ? "1" : fmt::format("from 1 to {}", most));
  }
  return absl::OkStatus();
}

absl::Status WrongProject() {
  return Error(ErrorCode::kUnauthorized,
               "this ID token is not of the project that the board's firebase_project names");
}

absl::Status CheckPublic(const Caller& caller, const Operation& operation, const Demand& demand,
                         const Board* board, bool open) {
  if (demand.scope != Scope::kBoard || demand.right == Right::kAdmin) return NeedsToken();
  if (board == nullptr) return caller.firebase_uid.empty() ? NeedsToken() : WrongProject();
  const Settings& settings = board->settings;
  Rights rights = settings.public_rights;
  if (!caller.firebase_uid.empty()) {
    if (settings.firebase_project.empty() || caller.firebase_project != settings.firebase_project) {
      return WrongProject();
    }
    rights.Add(Right::kRead);
    rights.Add(Right::kIncrement);
  }
  if (!open && !rights.Has(demand.right)) return NeedsToken();
  if (demand.stage != Stage::kWrite) return absl::OkStatus();
  return CheckPublicWrite(caller, operation, settings);
}

}  // namespace

Stage StageOf(const Operation& operation) { return kDemands[operation.action.index()].stage; }

bool HasBoard(const Operation& operation) {
  const Scope scope = DemandOf(operation).scope;
  // A restored token belongs to no board.
  return scope == Scope::kBoard || scope == Scope::kSettings ||
         (scope == Scope::kRoot && !operation.board.empty());
}

absl::Status CheckAccess(const Request& request, const Operation& operation, const Board* board,
                         bool open) {
  const Admission& admission = request.admission;
  if (admission.role == Admission::Role::kRoot) return absl::OkStatus();
  const Demand demand = DemandOf(operation);
  if (demand.scope == Scope::kAnyone) return absl::OkStatus();
  if (admission.role == Admission::Role::kToken) {
    return CheckToken(admission.grants, operation.board, demand);
  }
  return CheckPublic(request.caller, operation, demand, board, open);
}

absl::Status NeedsToken() {
  return Error(ErrorCode::kUnauthorized,
               "this needs a token: send Authorization: Bearer TOKEN, or allow the call in the "
               "board's setting public");
}

}  // namespace tally
