// A load for a Redis server on loopback, in the shapes that the stock client cannot make:
//
//   redis_load --port=6379 --token=SECRET --seconds=3 -- ZINCRBY likes 1 'post:{zipf:1000000}'
//
// Each connection sends a pipeline, waits for all its replies, and starts again. The output is
// JSON, with the delays of whole pipelines. Any error reply ends the run. SIGINT ends it in good
// order.
#include <absl/flags/flag.h>
#include <absl/flags/parse.h>
#include <hiredis/hiredis.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstdint>
#include <iostream>
#include <limits>
#include <memory>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include "pattern.h"

ABSL_FLAG(int, port, 6379, "The server's port on 127.0.0.1");
ABSL_FLAG(std::string, token, "", "What to send with AUTH");
ABSL_FLAG(int, connections, 50, "How many to keep busy");
ABSL_FLAG(std::int64_t, pipeline, 64, "How many times to send the commands before waiting");
ABSL_FLAG(std::int64_t, requests, std::numeric_limits<std::int64_t>::max(), "When to stop");
ABSL_FLAG(double, seconds, 3600, "When to stop");
ABSL_FLAG(double, interval_ms, 0, "The least time from one pipeline to the next");

namespace tally::load {
namespace {

using Clock = std::chrono::steady_clock;
using Milliseconds = std::chrono::duration<double, std::milli>;

class Connection {
 public:
  Connection() : context_(redisConnect("127.0.0.1", absl::GetFlag(FLAGS_port)), redisFree) {
    Check(context_->err);
    // Without functions to build replies, the reader gives their types, and allocates nothing.
    context_->reader->fn = nullptr;
    Check(redisAppendCommand(context_.get(), "AUTH %s", absl::GetFlag(FLAGS_token).c_str()));
    void* type = nullptr;
    Check(redisGetReply(context_.get(), &type));
    CheckReply(type);
  }

  [[nodiscard]] int descriptor() const { return context_->fd; }

  void Send(const std::string& bytes, std::size_t commands) {
    awaited_ = commands;
    sent_at_ = Clock::now();
    if (write(descriptor(), bytes.data(), bytes.size()) != std::ssize(bytes)) {
      throw std::runtime_error("the server hung up");
    }
  }

  // True once the last reply is in.
  bool Receive() {
    Check(redisBufferRead(context_.get()));
    for (void* type = nullptr; awaited_ != 0; --awaited_) {
      Check(redisGetReplyFromReader(context_.get(), &type));
      if (type == nullptr) return false;
      CheckReply(type);
    }
    return true;
  }

  [[nodiscard]] Clock::time_point sent_at() const { return sent_at_; }

 private:
  void Check(int status) const {
    if (status != REDIS_OK) throw std::runtime_error(context_->errstr);
  }
  static void CheckReply(void* type) {
    if (reinterpret_cast<std::uintptr_t>(type) == REDIS_REPLY_ERROR) {
      throw std::runtime_error("the server replied with an error");
    }
  }

  std::unique_ptr<redisContext, decltype(&redisFree)> context_;
  std::size_t awaited_ = 0;
  Clock::time_point sent_at_;
};

bool Interrupted() {
  sigset_t pending;
  sigpending(&pending);
  return sigismember(&pending, SIGINT) == 1;
}

void Report(std::int64_t requests, Milliseconds elapsed, std::vector<double> delays) {
  std::ranges::sort(delays);
  const auto at = [&](std::size_t percent) {
    return delays.at((delays.size() - 1) * percent / 100);
  };
  std::cout << R"({"requests":)" << requests << R"(,"rate":)"
            << 1000 * static_cast<double>(requests) / elapsed.count() << R"(,"p50Ms":)" << at(50)
            << R"(,"p99Ms":)" << at(99) << R"(,"maxMs":)" << at(100) << "}\n";
}

void Run(Pattern pattern) {
  std::vector<Connection> connections(absl::GetFlag(FLAGS_connections));
  const Milliseconds interval(absl::GetFlag(FLAGS_interval_ms));
  const Clock::time_point start = Clock::now();
  const auto end = start + std::chrono::duration<double>(absl::GetFlag(FLAGS_seconds));
  std::int64_t sent = 0;
  bool stopping = false;
  std::string bytes;
  const auto send = [&](Connection& connection) {
    const auto count =
        std::min(absl::GetFlag(FLAGS_pipeline), absl::GetFlag(FLAGS_requests) - sent);
    if (count == 0 || stopping) return false;
    bytes.clear();
    for (std::int64_t i = 0; i < count; ++i) pattern.AppendTo(bytes);
    sent += count;
    std::this_thread::sleep_until(connection.sent_at() + interval);
    connection.Send(bytes, count * pattern.commands());
    return true;
  };

  std::vector<pollfd> watched;
  watched.reserve(connections.size());
  for (Connection& connection : connections) {
    watched.push_back({.fd = send(connection) ? connection.descriptor() : -1, .events = POLLIN});
  }
  std::vector<double> delays;
  while (std::ranges::any_of(watched, [](const pollfd& each) { return each.fd >= 0; })) {
    constexpr int kPatienceMs = 60'000;
    if (poll(watched.data(), watched.size(), kPatienceMs) == 0) {
      throw std::runtime_error("no reply for a minute");
    }
    stopping = Clock::now() >= end || Interrupted();
    for (std::size_t i = 0; i < watched.size(); ++i) {
      if (watched[i].revents == 0 || !connections[i].Receive()) continue;
      delays.push_back(Milliseconds(Clock::now() - connections[i].sent_at()).count());
      if (!send(connections[i])) watched[i].fd = -1;
    }
  }
  Report(sent, Clock::now() - start, std::move(delays));
}

}  // namespace
}  // namespace tally::load

int main(int argc, char** argv) try {
  sigset_t held;
  sigemptyset(&held);
  sigaddset(&held, SIGINT);
  sigprocmask(SIG_BLOCK, &held, nullptr);
  const std::vector<char*> words = absl::ParseCommandLine(argc, argv);
  tally::load::Run(tally::load::Pattern(std::span(words).subspan(1)));
  return 0;
} catch (const std::exception& error) {
  std::cerr << "redis_load: " << error.what() << '\n';
  return 1;
}
