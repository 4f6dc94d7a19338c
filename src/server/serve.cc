#include "server/serve.h"

#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>
#include <sys/resource.h>

#include <boost/asio/signal_set.hpp>
#include <chrono>
#include <csignal>
#include <future>

#include "engine/system_environment.h"
#include "http/server.h"
#include "net/dispatcher.h"
#include "net/listener.h"
#include "resp/server.h"
#include "server/admin_token.h"
#include "server/demo.h"
#include "server/stores.h"

namespace tally {
namespace {

using std::chrono::milliseconds;

// For replies to go out once the engine has stopped.
constexpr milliseconds kReplyGrace(200);

void PrepareProcess() {
  spdlog::set_default_logger(spdlog::stderr_logger_mt("tally"));
  spdlog::set_pattern("%Y-%m-%dT%H:%M:%S.%eZ %l: %v", spdlog::pattern_time_type::utc);
  std::signal(SIGPIPE, SIG_IGN);
  // The usual soft limit of 1,024 descriptors is far below the limit on connections.
  rlimit descriptors{};
  if (getrlimit(RLIMIT_NOFILE, &descriptors) == 0) {
    descriptors.rlim_cur = descriptors.rlim_max;
    setrlimit(RLIMIT_NOFILE, &descriptors);
  }
}

struct Listeners {
  std::unique_ptr<Listener> http;
  std::unique_ptr<Listener> redis;  // Null if off.
};

void Greet(const ServeOptions& options, const StoreKind& kind, const Listeners& listeners,
           const std::filesystem::path& token_file) {
  const std::string url = "http://" + listeners.http->address();
  fmt::print("Tally is listening on {}\n", url);
  if (listeners.redis) fmt::print("  Redis protocol  redis://{}\n", listeners.redis->address());
  // Any other location may hold a password.
  fmt::print("  Store           {}{}\n", kind.name,
             kind.scheme.empty() ? ", in " + options.store.location : "");
  fmt::print("  Admin token     {}\n",
             token_file.empty() ? "from TALLY_TOKEN" : "in " + token_file.string());
  fmt::print("  Dashboard       {}/\n", url);
  if (options.demo) fmt::print("  Demo            {}/demo\n", url);

  std::string flags = options.listen == ServeOptions().listen ? "" : " --url " + url;
  if (!token_file.empty() && options.store.location != StoreOptions().location) {
    flags += " --store " + options.store.location;
  }
  fmt::print("Ready. Try: tally increment likes /hello{}\n", flags);
  std::fflush(stdout);
}

void RunLoopUntil(boost::asio::io_context& loop, const std::function<bool()>& done) {
  while (!done()) {
    loop.restart();
    loop.run_one_for(milliseconds(5));
  }
}

absl::Status RunProtocols(const ServeOptions& options, boost::asio::io_context& loop,
                          const Listeners& listeners, Engine& engine,
                          const std::function<void()>& on_ready) {
  Dispatcher dispatcher(loop, engine);
  TALLY_ASSIGN_OR_RETURN(
      const std::unique_ptr<HttpServer> http,
      HttpServer::Create(dispatcher,
                         {.trusted_proxies = options.trusted_proxies,
                          .max_connections = options.max_connections,
                          .max_connections_per_address = options.max_connections_per_address,
                          .firebase_keys_url = options.firebase_keys_url,
                          .demo = options.demo}));
  RespServer redis(dispatcher, options.max_connections);
  listeners.http->Start([&](Socket socket) { http->Accept(std::move(socket)); });
  if (listeners.redis)
    listeners.redis->Start([&](Socket socket) { redis.Accept(std::move(socket)); });

  boost::asio::signal_set signals(loop, SIGINT, SIGTERM);
  signals.async_wait([&](const boost::system::error_code&, int) { loop.stop(); });
  on_ready();
  loop.run();

  listeners.http->Stop();
  if (listeners.redis) listeners.redis->Stop();
  http->Stop();
  redis.Stop();
  // The loop goes on meanwhile, so that the batch in flight is answered.
  const auto busy = boost::asio::make_work_guard(loop);
  const std::future<void> stopped = std::async(std::launch::async, [&] { engine.Stop(); });
  RunLoopUntil(loop,
               [&] { return stopped.wait_for(milliseconds(0)) == std::future_status::ready; });
  const auto deadline = std::chrono::steady_clock::now() + kReplyGrace;
  RunLoopUntil(loop, [&] {
    return http->connections() + redis.connections() == 0 ||
           std::chrono::steady_clock::now() > deadline;
  });
  return absl::OkStatus();
}

}  // namespace

absl::Status Serve(ServeOptions options) {
  PrepareProcess();
  options.store.environment = SystemEnvironment();
  TALLY_ASSIGN_OR_RETURN(const StoreKind kind, KindOfStore(options.store.location));
  if (options.admin_token.empty() && !kind.scheme.empty()) {
    return Error(ErrorCode::kInvalid,
                 "the servers on a shared store need one admin token: set TALLY_TOKEN to a long "
                 "random secret, such as the output of `openssl rand -hex 24`");
  }
  TALLY_ASSIGN_OR_RETURN(const std::unique_ptr<Store> store, kind.open(options.store));
  std::filesystem::path token_file;
  if (options.admin_token.empty()) {
    token_file = std::filesystem::path(options.store.location) / kAdminTokenFile;
    TALLY_ASSIGN_OR_RETURN(options.admin_token,
                           LoadOrCreateAdminToken(token_file, options.store.environment));
  }

  Engine engine(*store, {.admin_token = options.admin_token,
                         .open_boards = options.demo ? DemoBoards() : std::vector<std::string>(),
                         .environment = options.store.environment});
  if (options.demo) TALLY_RETURN_IF_ERROR(CreateDemoBoards(engine));

  // Only this thread does socket I/O, so the reactor needs no lock for each descriptor.
  boost::asio::io_context loop(BOOST_ASIO_CONCURRENCY_HINT_UNSAFE_IO);
  Listeners listeners;
  TALLY_ASSIGN_OR_RETURN(listeners.http, Listener::Open(loop, options.listen));
  if (!options.redis_listen.empty()) {
    TALLY_ASSIGN_OR_RETURN(listeners.redis, Listener::Open(loop, options.redis_listen));
  }
  return RunProtocols(options, loop, listeners, engine,
                      [&] { Greet(options, kind, listeners, token_file); });
}

}  // namespace tally
