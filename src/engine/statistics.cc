#include "engine/statistics.h"

#include "core/key.h"

namespace tally {
namespace {

constexpr std::size_t kIgnoredHitsKept = 50;

// Without its query, which may say something about the visitor.
std::string KeyToShow(const Settings& settings, std::string_view key) {
  std::string scratch;
  const absl::StatusOr<std::string_view> normal = NormalizeKey(settings, key, scratch);
  return normal.ok() ? std::string(*normal) : Quote(key);
}

}  // namespace

void Statistics::CountAnswers(std::span<Request* const> requests) {
  std::uint64_t operations = 0;
  std::uint64_t increments = 0;
  for (const Request* request : requests) {
    operations += request->results.size();
    for (const Result& result : request->results) {
      if (!result.status.ok()) {
        ++errors_.at(static_cast<std::size_t>(CodeOf(result.status)));
      } else if (result.applied != 0) {
        ++increments;
      }
    }
  }
  operations_ += operations;
  increments_ += increments;
}

void Statistics::NoteIgnored(std::span<Request* const> requests, const KnownBoards& boards,
                             absl::Time now) {
  for (const Request* request : requests) {
    if (request->admission.role != Admission::Role::kPublic) continue;
    for (std::size_t i = 0; i < request->results.size(); ++i) {
      const Result& result = request->results[i];
      const Operation& operation = request->operations[i];
      const auto* increment = std::get_if<Increment>(&operation.action);
      if (increment == nullptr || (result.status.ok() && result.reason == Reason::kNone)) continue;
      const auto board = boards.find(operation.board);
      if (board == boards.end() || !board->second) continue;

      IgnoredHit hit{.time = absl::ToUnixSeconds(now),
                     .key = KeyToShow(board->second->settings, increment->key),
                     .reason = std::string(result.status.ok() ? NameOf(result.reason)
                                                              : NameOf(CodeOf(result.status))),
                     .message = std::string(MessageOf(result.status))};
      const std::lock_guard lock(mutex_);
      std::deque<IgnoredHit>& hits = ignored_[board->second->name];
      hits.push_front(std::move(hit));
      if (hits.size() > kIgnoredHitsKept) hits.pop_back();
    }
  }
}

IgnoredList Statistics::IgnoredOn(std::string_view board) const {
  const std::lock_guard lock(mutex_);
  const auto hits = ignored_.find(board);
  return hits == ignored_.end() ? IgnoredList()
                                : IgnoredList(hits->second.begin(), hits->second.end());
}

std::vector<Metric> Statistics::Metrics() const {
  const auto value = [](const std::atomic<std::uint64_t>& counter) {
    return static_cast<double>(counter.load());
  };
  std::vector<Metric> metrics = {
      {"tally_operations_total", "Operations answered, reads included.", value(operations_)},
      {"tally_increments_total", "Increments and undos that changed a count.", value(increments_)},
      {"tally_batches_total", "Batches committed.", value(batches)},
      {"tally_commit_seconds_total", "Time spent on batches, from planning to durable.",
       value(commit_nanoseconds) / 1e9},
      {"tally_conflicts_total", "Batches planned again because another came between.",
       value(conflicts)},
      {"tally_unknown_outcomes_total", "Commits that got no answer from the store.",
       value(unknown_outcomes)},
  };
  for (std::size_t code = 0; code < errors_.size(); ++code) {
    metrics.push_back({"tally_errors_total", "Operations that failed.", value(errors_[code]),
                       fmt::format("code=\"{}\"", NameOf(static_cast<ErrorCode>(code)))});
  }
  return metrics;
}

}  // namespace tally
