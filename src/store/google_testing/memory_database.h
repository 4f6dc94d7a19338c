// A document database in memory, with a clock that moves only when told to. For one thread.
#pragma once

#include <functional>
#include <map>

#include "store/google_api/database.h"

namespace tally::google {

class MemoryDatabase final : public Database {
 public:
  MemoryDatabase() : Database(1) {}

  [[nodiscard]] absl::Time now() const { return now_; }
  void Advance(absl::Duration time) { now_ += time; }

  // What the network does to a commit. It may call Apply at any time, or never.
  std::function<CommitResult(std::span<const Write>)> on_commit;
  // Runs before each read, which fails if this does.
  std::function<absl::Status()> on_read;

  // All or nothing, as the preconditions say.
  bool Apply(std::span<const Write> writes);

  [[nodiscard]] const Document* Find(const Path& path, const Moment& moment = {}) const;
  // The most changes that any one document has had since then.
  [[nodiscard]] std::int64_t MostChangesSince(absl::Time time) const;
  [[nodiscard]] std::size_t size() const;

 private:
  absl::StatusOr<std::vector<Document>> GetSome(std::span<const Path> paths,
                                                Moment& moment) override;
  absl::StatusOr<std::vector<Document>> RunOne(const Query& query, Moment& moment) override;
  absl::StatusOr<Aggregate> CountOne(const Query& query, Moment& moment) override;
  CommitResult Send(std::span<const Write> writes) override;
  absl::Status BeginRead(Moment& moment);

  absl::Time now_ = absl::FromUnixSeconds(1'800'000'000);
  std::map<Path, std::map<absl::Time, std::optional<Document>>> history_;
};

}  // namespace tally::google
