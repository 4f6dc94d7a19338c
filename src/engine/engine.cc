// Three queues feed the threads. One writer makes a batch of all the writes that wait. Readers
// answer all the point reads that wait in one look-up. Queries may be slow, so they have threads of
// their own and are taken a few at a time.
#include "engine/engine.h"

#include <absl/synchronization/notification.h>

#include <algorithm>
#include <thread>

#include "engine/change_feed.h"
#include "engine/committer.h"
#include "engine/gate.h"
#include "engine/job_runner.h"
#include "engine/reader.h"
#include "engine/request_queue.h"

namespace tally {
namespace {

// How long Stop() lets the batch in flight take before it hurries the store.
constexpr absl::Duration kStopGrace = absl::Milliseconds(600);
// A query that needs no network takes less time than waking a thread, so several go together.
constexpr std::size_t kQueriesFromMemory = 32;

bool HasStage(const Request& request, Stage stage) {
  return std::ranges::any_of(request.operations, [stage](const Operation& operation) {
    return StageOf(operation) == stage;
  });
}

class Waiter final : public Inbox {
 public:
  void Deliver(std::span<Request* const> /*requests*/) override { answered.Notify(); }
  absl::Notification answered;
};

}  // namespace

class Engine::Parts {
 public:
  Parts(Store& store, EngineOptions options) : store(store), options(std::move(options)) {
    threads_.emplace_back([this] { Write(); });
    for (std::size_t i = 0; i < traits_.reader_threads; ++i) {
      threads_.emplace_back([this] { Read(reads_, traits_.batch_operations); });
      threads_.emplace_back([this] { Read(queries_, traits_.shared ? 1 : kQueriesFromMemory); });
    }
  }

  void Submit(std::span<Request* const> requests, Inbox& inbox) {
    std::vector<Request*> writes;
    std::vector<Request*> reads;
    std::vector<Request*> queries;
    for (Request* request : requests) {
      request->reply_to = &inbox;
      request->results.clear();
      request->failed_operation.reset();
      (HasStage(*request, Stage::kWrite)   ? writes
       : HasStage(*request, Stage::kQuery) ? queries
                                           : reads)
          .push_back(request);
    }
    Refuse(writes_.Push(writes));
    Refuse(reads_.Push(reads));
    Refuse(queries_.Push(queries));
  }

  void Run(Request& request) {
    Waiter waiter;
    Submit(std::array{&request}, waiter);
    waiter.answered.WaitForNotification();
  }

  void Stop() {
    std::call_once(stop_once_, [this] {
      stopping_.Notify();
      for (RequestQueue* queue : {&writes_, &reads_, &queries_}) Refuse(queue->Close());
      writer_done_.WaitForNotificationWithTimeout(kStopGrace);
      store.Interrupt();
      for (std::thread& thread : threads_) thread.join();
      jobs_.reset();
    });
  }

  [[nodiscard]] absl::Status Health() const {
    return stopping_.HasBeenNotified() ? Refusal() : store.Health();
  }

  [[nodiscard]] std::vector<Metric> Metrics() const {
    std::vector<Metric> metrics = statistics_.Metrics();
    metrics.push_back({"tally_queued_writes", "Operations waiting for a batch.",
                       static_cast<double>(writes_.operations())});
    metrics.push_back({"tally_ready", "1 if writes are expected to succeed.",
                       static_cast<double>(Health().ok())});
    std::ranges::move(store.Metrics(), std::back_inserter(metrics));
    return metrics;
  }

  Store& store;
  const EngineOptions options;
  Catalog catalog{store, options.environment};
  ChangeFeed feed{store, catalog};

 private:
  void Write() {
    const auto pause = [this](absl::Duration time) {
      return !stopping_.WaitForNotificationWithTimeout(time);
    };
    Committer committer(
        store, catalog, limiter_, statistics_, options.environment,
        {.on_commit = [this](const Batch& batch) { OnCommit(batch); }, .pause = pause});
    for (std::vector<Request*> group; !(group = writes_.Pop(traits_.batch_operations)).empty();) {
      const auto start = std::chrono::steady_clock::now();
      Known known = Admit(group);
      const bool used_store = committer.Commit(group, known.boards);
      statistics_.NoteIgnored(group, known.boards, options.environment.now());
      HandOn(group);
      if (used_store && traits_.commit_interval > absl::ZeroDuration()) {
        pause(traits_.commit_interval - absl::FromChrono(std::chrono::steady_clock::now() - start));
      }
    }
    writer_done_.Notify();
  }

  void OnCommit(const Batch& batch) {
    rolling_tops_.OnCommit(batch);
    feed.OnCommit(batch);
    for (const MarkChange& change : batch.marks) {
      if (change.name.kind != MarkKind::kBoard) continue;
      if (const BoardPtr board = catalog.Resolve(change.name.board).value_or(nullptr)) {
        jobs_->Notice(*board);
      }
    }
  }

  // Answers committed requests, or gives them to the threads that finish them.
  void HandOn(std::span<Request* const> requests) {
    std::vector<Request*> done;
    std::vector<Request*> queries;
    for (Request* request : requests) {
      if (jobs_->Await(*request)) continue;
      const bool asks = !request->failed_operation && HasStage(*request, Stage::kQuery);
      (asks ? queries : done).push_back(request);
    }
    Answer(done);
    Refuse(queries_.Push(queries));
  }

  void Read(RequestQueue& queue, std::size_t enough_operations) {
    Reader reader(catalog, {store, rolling_tops_, statistics_});
    for (std::vector<Request*> group; !(group = queue.Pop(enough_operations)).empty();) {
      // Those from the writer have had their point reads.
      std::vector<Request*> unread = group;
      std::erase_if(unread, [](const Request* request) { return !request->results.empty(); });
      Known known = Admit(group);
      const absl::Time now = options.environment.now();
      reader.Read(unread, Planner::Part::kAllButQueries, known.boards, now);
      if (&queue == &queries_) reader.Read(group, Planner::Part::kQueries, known.boards, now);
      Answer(group);
    }
  }

  Known Admit(std::span<Request* const> requests) {
    Known known = gate_.Admit(requests);
    for (const auto& [name, board] : known.boards) {
      if (board) jobs_->Notice(*board);
    }
    return known;
  }

  [[nodiscard]] absl::Status Refusal() const {
    if (stopping_.HasBeenNotified())
      return Error(ErrorCode::kUnavailable, "the server is stopping");
    return WithRetryAfter(
        Error(ErrorCode::kUnavailable, "the server has too much waiting; try again shortly"), 1);
  }

  void Refuse(std::span<Request* const> requests) {
    for (Request* request : requests) {
      request->results.empty() ? request->Fail(Refusal()) : FailQueries(*request, Refusal());
    }
    Answer(requests);
  }

  void Answer(std::span<Request* const> requests) {
    statistics_.CountAnswers(requests);
    while (!requests.empty()) {
      Inbox* inbox = requests.front()->reply_to;
      const auto end = std::ranges::find_if(
          requests, [inbox](const Request* request) { return request->reply_to != inbox; });
      inbox->Deliver({requests.begin(), end});
      requests = {end, requests.end()};
    }
  }

  const StoreTraits traits_ = store.traits();
  RateLimiter limiter_;
  Statistics statistics_;
  RollingTops rolling_tops_{store};
  Gate gate_{catalog, limiter_, options, traits_.shared};
  RequestQueue writes_{options.max_queued_operations};
  RequestQueue reads_{options.max_queued_operations};
  RequestQueue queries_{options.max_queued_operations};
  absl::Notification stopping_;
  absl::Notification writer_done_;
  std::once_flag stop_once_;
  std::unique_ptr<JobRunner> jobs_ = std::make_unique<JobRunner>(
      store, catalog, options.environment,
      JobRunner::Hooks{.run = [this](Request& request) { Run(request); },
                       .answer = [this](Request& request) { Answer(std::array{&request}); }});
  std::vector<std::thread> threads_;
};

Engine::Engine(Store& store, EngineOptions options)
    : parts_(std::make_unique<Parts>(store, std::move(options))) {}

Engine::~Engine() { Stop(); }

void Engine::Submit(std::span<Request* const> requests, Inbox& inbox) {
  parts_->Submit(requests, inbox);
}

void Engine::Run(Request& request) { parts_->Run(request); }
void Engine::SetWatcher(Watcher* watcher) { parts_->feed.SetWatcher(watcher); }
void Engine::Stop() { parts_->Stop(); }
absl::Status Engine::Health() const { return parts_->Health(); }
std::vector<Metric> Engine::Metrics() const { return parts_->Metrics(); }
Store& Engine::store() const { return parts_->store; }
const Environment& Engine::environment() const { return parts_->options.environment; }

}  // namespace tally
