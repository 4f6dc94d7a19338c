#include "resp/session.h"

#include <fmt/core.h>

#include <algorithm>

#include "resp/connection_commands.h"
#include "resp/transaction.h"

namespace tally::resp {

std::span<char> Session::Room() { return input_.Room(read_bytes_).first(read_bytes_); }

bool Session::Received(std::size_t size) {
  input_.Commit(size);
  if (size < read_bytes_ || !authenticated()) return false;
  read_bytes_ = std::min(4 * size, kMaxReadBytes);
  return size < kMaxReadBytes;
}

Session::Next Session::Advance() {
  if (client_.leaving) return Next::kClose;
  if (input_.empty()) return Next::kReceive;
  plan_.reply().set_resp3(client_.resp3);
  const bool more = PlanCommands();
  if (plan_.operations() == 0) {
    plan_.Finish(output_);
    return more ? Next::kAdvance : Next::kReceive;
  }
  // With every request, so that a revoked token stops working on connections that are open.
  request_.caller.token = client_.login ? client_.login->token : client_.token;
  return Next::kSubmit;
}

void Session::Answer() {
  output_.set_resp3(client_.resp3);
  if (client_.login) FinishLogin(request_.results.front().status, client_, output_);
  plan_.Finish(output_);
}

bool Session::swollen() const {
  constexpr std::size_t kQuietBytes = 16U << 10U;
  return output_.capacity() + (input_.empty() ? input_.capacity() : 0) > kQuietBytes;
}

void Session::Release() {
  read_bytes_ = kMinReadBytes;
  input_.Release();
  output_.Release();
  plan_.Release();
  if (input_.empty()) parser_ = Parser();
}

bool Session::PlanCommands() {
  for (std::size_t taken = 0; std::max(taken, plan_.operations()) < kPipelineItems; ++taken) {
    switch (parser_.Parse(input_.bytes(), client_.limits())) {
      case Parser::Found::kArray:
        break;
      case Parser::Found::kLine:
        parser_.MoveWords([this](std::string_view word) { return plan_.Keep(word); });
        break;
      case Parser::Found::kIncomplete:
        return false;
      case Parser::Found::kMalformed:
        plan_.reply().Error(fmt::format("ERR Protocol error: {}{}", parser_.error(),
                                        authenticated() ? "" : " (before AUTH)"));
        [[fallthrough]];
      case Parser::Found::kHttp:
        client_.leaving = true;
        return true;
    }
    const Taken outcome = Take(input_.bytes().substr(0, parser_.size()), taken == 0);
    if (outcome != Taken::kLater) input_.Take(parser_.size());
    if (outcome != Taken::kYes) break;
  }
  return true;
}

Session::Taken Session::Take(std::string_view bytes, bool first) {
  using enum Command::Kind;
  const Words words = parser_.words();
  if (words.empty()) return Taken::kYes;
  const Command* const command = FindCommand(words.front());
  if (command == nullptr) return Refuse(UnknownCommandError(words));
  if (!command->Takes(words)) return Refuse(ArityError(command->name));

  if (command->kind == kLogin || command->kind == kLeave) {
    if (command->kind == kLogin && client_.queue) {
      return Refuse("ERR Command not allowed inside a transaction");
    }
    if (!first) return Taken::kLater;
    command->plan(words, plan_, client_);
    return Taken::kLast;
  }
  if (!authenticated()) return Refuse(kNoAuth);
  if (client_.queue && command->kind != kTransaction) {
    Enqueue(bytes, plan_, *client_.queue);
    return Taken::kYes;
  }
  // Queries run after the commit, and must not see a write that was sent after them.
  if (plan_.has_query() && (command->kind == kWrite || command->kind == kTransaction)) {
    return Taken::kLater;
  }
  return PlanOperations(*command);
}

Session::Taken Session::PlanOperations(const Command& command) {
  const Plan::Extent before = plan_.extent();
  command.plan(parser_.words(), plan_, client_);
  if (command.kind == Command::Kind::kQuery && before.range_items != 0 &&
      plan_.range_items() > kMaxRangeItems) {
    plan_.Truncate(before);
    return Taken::kLater;
  }
  if (plan_.operations() - before.operations > kMaxOperations) {
    plan_.Truncate(before);
    return Refuse(fmt::format("ERR a command names at most {} keys; split it", kMaxOperations));
  }
  return Taken::kYes;
}

Session::Taken Session::Refuse(std::string_view error) {
  if (client_.queue) client_.queue->failed = true;
  plan_.reply().Error(error);
  return Taken::kYes;
}

}  // namespace tally::resp
