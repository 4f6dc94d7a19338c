#include "engine/gate.h"

#include <absl/container/inlined_vector.h>

#include <algorithm>

#include "core/access.h"
#include "core/digest.h"
#include "core/key.h"

namespace tally {
namespace {

using Role = Admission::Role;

absl::Status BadToken() {
  return Error(ErrorCode::kUnauthorized, "this token is not valid; it may have been revoked");
}

// Fails one operation, and with it those that it stands or falls with.
void Refuse(Request& request, std::size_t index, const absl::Status& status) {
  if (!request.results[index].status.ok()) return;
  if (request.atomic) {
    request.failed_operation = index;
    return request.Fail(status);
  }
  while (index > 0 && request.operations[index].with_previous) --index;
  do {
    request.results[index++].status = status;
  } while (index < request.operations.size() && request.operations[index].with_previous);
}

void CollectBoards(Request& request, Known& known) {
  std::string_view previous;
  for (std::size_t i = 0; i < request.operations.size(); ++i) {
    Operation& operation = request.operations[i];
    if (!HasBoard(operation)) {
      operation.board = {};
    } else if ((previous.empty() || operation.board != previous) &&
               request.results[i].status.ok()) {
      if (!known.boards.contains(operation.board)) {
        if (const absl::Status status = CheckBoardName(operation.board); !status.ok()) {
          Refuse(request, i, status);
          continue;
        }
        known.boards.emplace(operation.board, nullptr);
      }
      previous = operation.board;
    }
  }
}

// A list costs one read, and one more for each ten items.
std::int64_t ReadCost(const Operation& operation) {
  std::int64_t items = 0;
  if (const auto* top = std::get_if<Top>(&operation.action)) {
    items = static_cast<std::int64_t>(std::min(top->limit, kMaxPublicItems));
  } else if (const auto* rank = std::get_if<Rank>(&operation.action)) {
    items = static_cast<std::int64_t>(2 * std::min(rank->around, kMaxPublicItems));
  } else if (std::holds_alternative<ReadHistory>(operation.action)) {
    items = kMaxPublicItems;
  }
  return 1 + items / 10;
}

bool MayCount(const Operation& operation) {
  const auto* increment = std::get_if<Increment>(&operation.action);
  return increment != nullptr ? increment->ignore == Reason::kNone
                              : StageOf(operation) == Stage::kWrite;
}

}  // namespace

void FailQueries(Request& request, const absl::Status& status) {
  for (std::size_t i = 0; i < request.results.size(); ++i) {
    absl::Status& own = request.results[i].status;
    if (own.ok() && StageOf(request.operations[i]) == Stage::kQuery) own = status;
  }
}

Known Gate::Admit(std::span<Request* const> requests) {
  const absl::Time now = options_.environment.now();
  Known known;
  std::vector<Request*> arrivals;
  arrivals.reserve(requests.size());
  bool has_token = false;
  for (Request* request : requests) {
    if (request->results.empty()) {
      request->results.resize(request->operations.size());
      if (const absl::Status status = Identify(*request, now); !status.ok()) {
        request->Fail(status);
        continue;
      }
      arrivals.push_back(request);
    }
    has_token = has_token || request->admission.role != Role::kPublic;
    CollectBoards(*request, known);
  }

  // A token holder may have just created the board through another server.
  if (const absl::Status status = catalog_.Resolve(known, has_token); !status.ok()) {
    for (Request* request : arrivals) request->Fail(status);
    for (Request* request : requests) FailQueries(*request, status);
    return known;
  }
  for (Request* request : arrivals) {
    CheckOperations(*request, known);
    if (request->admission.role != Role::kPublic) continue;
    if (const absl::Status status = LimitRate(*request, known, now); !status.ok()) {
      request->Fail(status);
    }
  }
  return known;
}

absl::Status Gate::Identify(Request& request, absl::Time now) {
  const Caller& caller = request.caller;
  Admission& admission = request.admission;
  if (caller.internal ||
      (!caller.token.empty() && SecretsEqual(caller.token, options_.admin_token))) {
    admission.role = Role::kRoot;
    return absl::OkStatus();
  }
  if (!caller.token.empty()) {
    admission.role = Role::kToken;
    const std::string_view name = NameInSecret(caller.token);
    if (name.empty()) return BadToken();
    if (shared_ && !catalog_.Has(MarkKind::kToken, name)) {
      TALLY_RETURN_IF_ERROR(LimitGuesses(caller, 1, now));
    }
    TALLY_ASSIGN_OR_RETURN(const TokenPtr token, catalog_.ResolveToken(name));
    if (!token || !SecretsEqual(Digest({caller.token}), token->secret_digest)) return BadToken();
    admission.grants = token->grants;
    return absl::OkStatus();
  }
  admission.role = Role::kPublic;
  admission.visitor = caller.firebase_uid.empty() ? absl::HashOf(AbslView(caller.address))
                                                  : absl::HashOf(AbslView(caller.firebase_project),
                                                                 AbslView(caller.firebase_uid));
  if (!shared_) return absl::OkStatus();
  StringSet unknown;
  for (const Operation& operation : request.operations) {
    if (HasBoard(operation) && !catalog_.Has(MarkKind::kBoard, operation.board)) {
      unknown.emplace(operation.board);
    }
  }
  return unknown.empty() ? absl::OkStatus() : LimitGuesses(caller, std::ssize(unknown), now);
}

absl::Status Gate::LimitGuesses(const Caller& caller, std::int64_t guesses, absl::Time now) {
  if (caller.address.empty()) return absl::OkStatus();  // The server, checking on a stream.
  // By address alone: anyone can get an ID token for a project of their own.
  const Allowance allowance = Allowance::Guesses(absl::HashOf(AbslView(caller.address)));
  TALLY_RETURN_IF_ERROR(limiter_.Check(allowance, guesses, now));
  limiter_.Charge(allowance.account, guesses, now);
  return absl::OkStatus();
}

void Gate::CheckOperations(Request& request, const Known& known) const {
  if (request.admission.role == Role::kRoot && known.damaged_boards.empty()) return;
  const bool is_public = request.admission.role == Role::kPublic;
  for (std::size_t i = 0; i < request.operations.size(); ++i) {
    if (!request.results[i].status.ok()) continue;
    const Operation& operation = request.operations[i];
    const Board* board =
        is_public && !operation.board.empty() ? known.boards.at(operation.board).get() : nullptr;
    const bool open = is_public && std::ranges::find(options_.open_boards, operation.board) !=
                                       options_.open_boards.end();
    absl::Status status = CheckAccess(request, operation, board, open);
    if (status.ok() && known.damaged_boards.contains(operation.board)) {
      status = known.damaged_boards.at(operation.board);
    }
    if (!status.ok()) Refuse(request, i, status);
  }
}

absl::Status Gate::LimitRate(const Request& request, const Known& known, absl::Time now) {
  struct Cost {
    Allowance allowance;
    std::int64_t amount = 0;
  };
  absl::InlinedVector<Cost, 2> costs;
  for (std::size_t i = 0; i < request.operations.size(); ++i) {
    const Operation& operation = request.operations[i];
    if (!request.results[i].status.ok() || operation.board.empty() ||
        std::holds_alternative<Authorize>(operation.action)) {
      continue;
    }
    const Allowance allowance = (MayCount(operation) ? Allowance::Writes : Allowance::Reads)(
        request.admission.visitor, operation.board, known.boards.at(operation.board)->settings);
    auto* cost = std::ranges::find(costs, allowance.account,
                                   [](const Cost& other) { return other.allowance.account; });
    (cost == costs.end() ? costs.emplace_back(Cost{allowance}) : *cost).amount +=
        ReadCost(operation);
  }
  // A request that is refused spends nothing.
  for (const Cost& cost : costs) {
    TALLY_RETURN_IF_ERROR(limiter_.Check(cost.allowance, cost.amount, now));
  }
  for (const Cost& cost : costs) limiter_.Charge(cost.allowance.account, cost.amount, now);
  return absl::OkStatus();
}

}  // namespace tally
