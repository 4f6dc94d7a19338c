// A document database, as far as the store needs one: reads of one moment, and atomic commits under
// preconditions. It opens no read-write transaction, whose locks would outlive a killed server.
//
// Every call blocks, and may come from any thread.
#pragma once

#include <atomic>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "store/google_api/document.h"
#include "store/store.h"

namespace tally::google {

// A time on the database's clock. A read that is given none shows the present and fills it in, so
// that further reads show the same moment. A moment can be read for an hour.
using Moment = std::optional<absl::Time>;

// Operations as Google bills them.
struct Bill {
  std::atomic<std::int64_t> reads = 0;
  std::atomic<std::int64_t> writes = 0;
  std::atomic<std::int64_t> deletes = 0;
};

class Database {
 public:
  virtual ~Database() = default;

  // Those of the documents that exist, in any order.
  absl::StatusOr<std::vector<Document>> Get(std::span<const Path> paths, Moment& moment);
  // Fewer than a query's limit only at its end.
  absl::StatusOr<std::vector<std::vector<Document>>> Run(std::span<const Query> queries,
                                                         Moment& moment);
  absl::StatusOr<std::vector<Document>> Run(const Query& query, Moment& moment);
  absl::StatusOr<std::vector<Aggregate>> Count(std::span<const Query> queries, Moment& moment);

  // Goes through a query's documents, its limit at a time, until `visit` gives false.
  absl::Status Walk(Query query, Moment& moment,
                    const std::function<absl::StatusOr<bool>(const Document&)>& visit);

  // Sends the writes once. The outcome is that of this sending alone: after a kUnknown, a kConflict
  // may mean that the earlier one was applied.
  CommitResult Commit(std::span<const Write> writes);

  [[nodiscard]] const Bill& bill() const { return bill_; }

 protected:
  // How many requests one call may have under way.
  explicit Database(std::size_t parallel_requests) : parallel_requests_(parallel_requests) {}

  virtual absl::StatusOr<std::vector<Document>> GetSome(std::span<const Path> paths,
                                                        Moment& moment) = 0;
  virtual absl::StatusOr<std::vector<Document>> RunOne(const Query& query, Moment& moment) = 0;
  virtual absl::StatusOr<Aggregate> CountOne(const Query& query, Moment& moment) = 0;
  virtual CommitResult Send(std::span<const Write> writes) = 0;

 private:
  absl::Status ForEach(std::size_t count, const Moment& moment,
                       const std::function<absl::Status(std::size_t)>& request) const;

  const std::size_t parallel_requests_;
  Bill bill_;
};

}  // namespace tally::google
