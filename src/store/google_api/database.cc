#include "store/google_api/database.h"

#include <algorithm>
#include <iterator>
#include <mutex>
#include <thread>

namespace tally::google {
namespace {

constexpr std::size_t kPathsPerRequest = 1000;
constexpr std::int64_t kIndexEntriesPerRead = 1000;

}  // namespace

absl::Status Database::ForEach(std::size_t count, const Moment& moment,
                               const std::function<absl::Status(std::size_t)>& request) const {
  std::atomic<std::size_t> next = 0;
  // The first request alone fixes the moment, which the others then only read.
  if (!moment && count > 0) TALLY_RETURN_IF_ERROR(request(next++));

  std::mutex mutex;
  absl::Status failure;
  const auto work = [&] {
    for (std::size_t index = next++; index < count; index = next++) {
      const absl::Status status = request(index);
      if (status.ok()) continue;
      next = count;
      const std::lock_guard lock(mutex);
      failure.Update(status);
    }
  };
  const std::size_t threads = std::min(parallel_requests_, count - next);
  std::vector<std::jthread> others;
  for (std::size_t i = 1; i < threads; ++i) others.emplace_back(work);
  work();
  others.clear();
  return failure;
}

absl::StatusOr<std::vector<Document>> Database::Get(std::span<const Path> paths, Moment& moment) {
  std::vector<std::vector<Document>> parts((paths.size() + kPathsPerRequest - 1) /
                                           kPathsPerRequest);
  TALLY_RETURN_IF_ERROR(ForEach(parts.size(), moment, [&](std::size_t index) -> absl::Status {
    const auto rest = paths.subspan(index * kPathsPerRequest);
    const auto some = rest.first(std::min(rest.size(), kPathsPerRequest));
    TALLY_ASSIGN_OR_RETURN(parts[index], GetSome(some, moment));
    bill_.reads += std::ssize(some);
    return absl::OkStatus();
  }));
  std::vector<Document> documents;
  for (std::vector<Document>& part : parts) std::ranges::move(part, std::back_inserter(documents));
  return documents;
}

absl::StatusOr<std::vector<std::vector<Document>>> Database::Run(std::span<const Query> queries,
                                                                 Moment& moment) {
  std::vector<std::vector<Document>> results(queries.size());
  TALLY_RETURN_IF_ERROR(ForEach(queries.size(), moment, [&](std::size_t index) -> absl::Status {
    TALLY_ASSIGN_OR_RETURN(results[index], RunOne(queries[index], moment));
    bill_.reads += std::max<std::int64_t>(1, std::ssize(results[index]));
    return absl::OkStatus();
  }));
  return results;
}

absl::StatusOr<std::vector<Document>> Database::Run(const Query& query, Moment& moment) {
  TALLY_ASSIGN_OR_RETURN(auto results, Run(std::span(&query, 1), moment));
  return std::move(results.front());
}

absl::StatusOr<std::vector<Aggregate>> Database::Count(std::span<const Query> queries,
                                                       Moment& moment) {
  std::vector<Aggregate> results(queries.size());
  TALLY_RETURN_IF_ERROR(ForEach(queries.size(), moment, [&](std::size_t index) -> absl::Status {
    TALLY_ASSIGN_OR_RETURN(results[index], CountOne(queries[index], moment));
    bill_.reads += 1 + (results[index].count - 1) / kIndexEntriesPerRead;
    return absl::OkStatus();
  }));
  return results;
}

absl::Status Database::Walk(Query query, Moment& moment,
                            const std::function<absl::StatusOr<bool>(const Document&)>& visit) {
  for (;;) {
    TALLY_ASSIGN_OR_RETURN(const std::vector<Document> page, Run(query, moment));
    for (const Document& document : page) {
      TALLY_ASSIGN_OR_RETURN(const bool more, visit(document));
      if (!more) return absl::OkStatus();
    }
    if (page.empty() || page.size() != query.limit) return absl::OkStatus();
    const Value* last = page.back().Find(query.order);
    query.after = Cursor{last == nullptr ? Value() : *last, page.back().path};
  }
}

CommitResult Database::Commit(std::span<const Write> writes) {
  CommitResult result = Send(writes);
  if (result.outcome == Outcome::kApplied || result.outcome == Outcome::kUnknown) {
    const std::int64_t deletes = std::ranges::count(writes, true, &Write::remove);
    bill_.deletes += deletes;
    bill_.writes += std::ssize(writes) - deletes;
  }
  return result;
}

}  // namespace tally::google
