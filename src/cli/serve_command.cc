#include "cli/commands.h"
#include "server/serve.h"

namespace tally::cli {
namespace {

absl::Status RunServe(const Arguments& arguments) {
  ServeOptions options = {
      .store = {.location = arguments.Text("--store"),
                .tasks_queue = arguments.Text("--tasks-queue"),
                .tasks_url = arguments.Text("--tasks-url"),
                .tasks_service_account = arguments.Text("--tasks-service-account")},
      .listen = arguments.Text("--listen"),
      .redis_listen = arguments.Text("--redis-listen"),
      .trusted_proxies = arguments.List("--trusted-proxy"),
      .admin_token = Variable("TALLY_TOKEN"),
      .max_connections = static_cast<std::size_t>(*arguments.Integer("--max-connections")),
      .max_connections_per_address =
          static_cast<std::size_t>(*arguments.Integer("--max-connections-per-address")),
      .firebase_keys_url = arguments.Text("--firebase-keys-url"),
      .demo = arguments.Has("--demo"),
  };
  if (const auto interval_ms = arguments.Integer("--commit-interval-ms")) {
    options.store.commit_interval = absl::Milliseconds(*interval_ms);
  }
  absl::Status status = Serve(std::move(options));
  if (!status.ok() && CodeOf(status) == ErrorCode::kInvalid) return WrongCall(MessageOf(status));
  return status;
}

}  // namespace

Command ServeCommand() {
  using enum Parameter::Kind;
  constexpr std::int64_t kMostConnections = 10'000'000;
  const ServeOptions defaults;
  return {
      .name = "serve",
      .summary = "Run the server",
      .details =
          "TALLY_TOKEN is the admin token. Without it, the embedded store makes one and keeps it\n"
          "in the file admin-token of its directory; a shared store refuses to start.",
      .parameters =
          {
              {"--store", "WHERE",
               "A directory, postgres://..., firestore://PROJECT[/DATABASE] or "
               "datastore://PROJECT[/DATABASE]",
               kPath, defaults.store.location},
              {"--listen", "HOST:PORT", "Where to serve HTTP", kText, defaults.listen},
              {"--redis-listen", "HOST:PORT", "Where to serve the Redis protocol (default: off)"},
              {.name = "--trusted-proxy",
               .value = "CIDR",
               .help = "Believe X-Forwarded-For from these addresses",
               .repeated = true},
              {"--demo", "", "Serve a demo page at /demo, and open its boards to all", kSwitch},
              {.name = "--max-connections",
               .value = "N",
               .help = "The most connections at once",
               .kind = kInteger,
               .fallback = std::to_string(defaults.max_connections),
               .min = 1,
               .max = kMostConnections},
              {.name = "--max-connections-per-address",
               .value = "N",
               .help = "The most connections from one address",
               .kind = kInteger,
               .fallback = std::to_string(defaults.max_connections_per_address),
               .min = 1,
               .max = kMostConnections},
              {.name = "--commit-interval-ms",
               .value = "MS",
               .help = "The least time between two commits (default: the store's own)",
               .kind = kInteger,
               .min = 0,
               .max = 60'000},
              {"--firebase-keys-url", "URL", "The keys that sign Firebase ID tokens", kText,
               defaults.firebase_keys_url},
              {"--tasks-queue", "NAME",
               "Schedule roll-ups on this Cloud Tasks queue: projects/P/locations/L/queues/Q"},
              {"--tasks-url", "URL", "Where the queue reaches POST /v1/tasks/roll-up"},
              {"--tasks-service-account", "EMAIL", "Whose OIDC token the queue sends"},
          },
      .examples = {"tally serve --demo",
                   "tally serve --store /var/lib/tally --trusted-proxy 127.0.0.1/32",
                   "TALLY_TOKEN=... tally serve --store postgres://db.internal/tally"},
      .run = RunServe,
  };
}

}  // namespace tally::cli
