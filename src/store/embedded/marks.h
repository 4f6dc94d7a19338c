// Marks, one row each. They stay on disk, since they outgrow memory long before counters do.
#pragma once

#include <absl/container/flat_hash_set.h>

#include <cstdint>
#include <mutex>
#include <optional>
#include <span>
#include <string_view>

#include "store/embedded/database.h"
#include "store/store.h"

namespace tally::embedded {

std::optional<Mark> DecodeMark(std::string_view value);
bool MarkHasExpired(std::string_view value, std::int64_t now_seconds);

// Safe on any thread.
class Marks {
 public:
  explicit Marks(const Database& database) : database_(database) {}

  // Comes before any other call.
  absl::Status Load();

  absl::Status Read(std::span<MarkRead> reads) const;
  absl::StatusOr<MarkPage> Scan(const MarkQuery& query) const;
  void Stage(std::span<const MarkChange> changes, Writes& writes);

 private:
  const Database& database_;
  mutable std::mutex mutex_;
  // The hash of every kKey mark's name, and of some deleted since the start. Each increment asks
  // for such a mark, and nearly always there is none.
  absl::flat_hash_set<std::size_t> key_marks_;
};

}  // namespace tally::embedded
