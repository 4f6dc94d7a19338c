// Runs requests against a store: combine, commit once, then answer. Requests that arrive while a
// commit is under way form the next batch, and no result leaves before its batch is durable.
//
// Requests that write are applied in the order submitted. One that only reads may overtake them.
// All methods are safe from any thread.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/environment.h"
#include "core/request.h"
#include "store/store.h"

namespace tally {

// Where finished requests go, on one of the engine's threads. It must not block.
class Inbox {
 public:
  virtual ~Inbox() = default;
  virtual void Deliver(std::span<Request* const> requests) = 0;
};

// Is told what may have changed, on one of the engine's threads. It must not block.
class Watcher {
 public:
  virtual ~Watcher() = default;
  // This server committed a batch, and reads now show it. A change to a board's own mark, or a
  // retirement, may have changed anything on that board; one to a token's mark may have revoked it.
  virtual void OnCommit(const Batch& batch) = 0;
  // From Store::Changes.
  virtual void OnChanges(std::span<const Change> changes) = 0;
};

struct EngineOptions {
  std::string admin_token;
  // Boards on which the public may read, rank and increment, whatever their settings say.
  std::vector<std::string> open_boards;
  // Past this many operations waiting, of writes or of reads, new requests get kUnavailable.
  std::size_t max_queued_operations = 500'000;
  Environment environment;
};

class Engine {
 public:
  // The store must outlive the engine.
  Engine(Store& store, EngineOptions options);
  ~Engine();
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;

  // Never blocks. Each request comes back to the inbox exactly once, with its results.
  void Submit(std::span<Request* const> requests, Inbox& inbox);
  // Submits one and waits for it. Not for an event loop's thread.
  void Run(Request& request);

  // Set while there are subscribers, and null otherwise: a shared store is polled only for a
  // watcher. Once this returns, the previous watcher is not called again.
  void SetWatcher(Watcher* watcher);

  // Finishes the batch in flight, and fails all else, now and later, with kUnavailable.
  void Stop();

  // Whether writes are expected to succeed. Neither of these blocks.
  [[nodiscard]] absl::Status Health() const;
  [[nodiscard]] std::vector<Metric> Metrics() const;

  // For snapshots and traits. Everything else goes through requests.
  [[nodiscard]] Store& store() const;
  [[nodiscard]] const Environment& environment() const;

 private:
  class Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace tally
