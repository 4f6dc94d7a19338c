#include "resp/transaction.h"

#include <fmt/core.h>

#include <utility>

#include "core/error.h"

namespace tally::resp {

void Multi(Words /*words*/, Plan& plan, Client& client) {
  if (client.queue) return plan.reply().Error("ERR MULTI calls can not be nested");
  client.queue.emplace();
  plan.reply().Ok();
}

void Enqueue(std::string_view bytes, Plan& plan, Queue& queue) {
  if (queue.commands == kMaxQueuedCommands || queue.bytes.size() + bytes.size() > kMaxQueuedBytes) {
    queue.failed = true;
    return plan.reply().Error(
        fmt::format("ERR a transaction holds at most {} commands and {} bytes; split it",
                    kMaxQueuedCommands, kMaxQueuedBytes));
  }
  queue.bytes += bytes;
  ++queue.commands;
  plan.reply().Append("+QUEUED\r\n");
}

void Exec(Words /*words*/, Plan& plan, Client& client) {
  if (!client.queue) return plan.reply().Error("ERR EXEC without MULTI");
  const Queue queue = *std::exchange(client.queue, std::nullopt);
  if (queue.failed) {
    return plan.reply().Error("EXECABORT Transaction discarded because of previous errors.");
  }
  const Plan::Extent before = plan.extent();
  plan.reply().Array(queue.commands);
  Parser parser;
  for (std::string_view rest = plan.Keep(queue.bytes); !rest.empty();
       rest.remove_prefix(parser.size())) {
    const Parser::Found found = parser.Parse(rest, kLimitsAfterAuth);
    TALLY_CHECK(found == Parser::Found::kArray || found == Parser::Found::kLine);
    if (found == Parser::Found::kLine) parser.MoveWords([&](auto word) { return plan.Keep(word); });
    FindCommand(parser.words().front())->plan(parser.words(), plan, client);
    if (plan.operations() - before.operations > kMaxOperations) {
      plan.Truncate(before);
      return plan.reply().Error(fmt::format(
          "EXECABORT Transaction discarded because it names more than {} keys.", kMaxOperations));
    }
  }
}

void Discard(Words /*words*/, Plan& plan, Client& client) {
  if (!client.queue) return plan.reply().Error("ERR DISCARD without MULTI");
  client.queue.reset();
  plan.reply().Ok();
}

}  // namespace tally::resp
