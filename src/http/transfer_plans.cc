// Each first has the engine check the caller's right, so that strangers cannot occupy the workers.
#include <utility>

#include "http/download.h"
#include "http/plans.h"
#include "http/services.h"
#include "transfer/service.h"

namespace tally::http {
namespace {

// `work` blocks, and gives the reply's JSON.
Render OnWorker(absl::StatusOr<std::string> (*work)(Engine&, const Exchange&)) {
  return [work](Exchange& exchange) {
    exchange.services.transfers.Run(
        [work, &exchange]() -> absl::Status {
          Engine& engine = exchange.services.dispatcher.engine();
          TALLY_ASSIGN_OR_RETURN(exchange.reply.body, work(engine, exchange));
          return absl::OkStatus();
        },
        [&exchange, finish = exchange.Defer()](const absl::Status& outcome) {
          if (!outcome.ok()) exchange.reply.Fail(outcome);
          finish();
        });
  };
}

void RenderBackup(Exchange& exchange) {
  constexpr std::string_view kJsonLines = "application/x-ndjson";
  if (exchange.message.method == Method::kHead) return exchange.reply.Stream(kJsonLines);
  Download::Start(exchange, exchange.services.backups, kJsonLines,
                  [&engine = exchange.services.dispatcher.engine(),
                   token = std::string(exchange.caller.token)](const Download::Write& write) {
                    return transfer::WriteBackup(engine, {.token = token}, write);
                  });
}

}  // namespace

Render PlanImport(Exchange& exchange, Arguments& /*arguments*/) {
  exchange.Ask(Authorize{Right::kAdmin});
  return OnWorker([](Engine& engine, const Exchange& import) {
    return transfer::ImportChunk(engine, import.caller, import.name, import.message.body);
  });
}

Render PlanBackup(Exchange& exchange, Arguments& /*arguments*/) {
  exchange.Ask(Authorize{Right::kAdmin});
  return RenderBackup;
}

Render PlanRestore(Exchange& exchange, Arguments& /*arguments*/) {
  exchange.Ask(Authorize{Right::kAdmin});
  return OnWorker([](Engine& engine, const Exchange& step) {
    return transfer::RestoreStep(engine, step.caller, step.message.body);
  });
}

}  // namespace tally::http
