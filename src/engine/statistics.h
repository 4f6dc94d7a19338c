// What the engine counts about itself. Safe from any thread.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <deque>
#include <mutex>
#include <span>
#include <vector>

#include "core/request.h"
#include "core/string_map.h"
#include "core/workspace.h"
#include "store/metric.h"

namespace tally {

class Statistics {
 public:
  std::atomic<std::uint64_t> batches = 0;
  std::atomic<std::uint64_t> commit_nanoseconds = 0;
  std::atomic<std::uint64_t> conflicts = 0;
  std::atomic<std::uint64_t> unknown_outcomes = 0;

  void CountAnswers(std::span<Request* const> requests);
  // Notes the public increments on existing boards that did not count in full.
  void NoteIgnored(std::span<Request* const> requests, const KnownBoards& boards, absl::Time now);

  [[nodiscard]] IgnoredList IgnoredOn(std::string_view board) const;
  [[nodiscard]] std::vector<Metric> Metrics() const;

 private:
  static constexpr std::size_t kErrorCodes =
      static_cast<std::size_t>(ErrorCode::kOutcomeUnknown) + 1;

  std::atomic<std::uint64_t> operations_ = 0;
  std::atomic<std::uint64_t> increments_ = 0;
  std::array<std::atomic<std::uint64_t>, kErrorCodes> errors_{};

  mutable std::mutex mutex_;
  StringMap<std::deque<IgnoredHit>> ignored_;
};

}  // namespace tally
