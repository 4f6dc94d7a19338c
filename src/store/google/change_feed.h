// Finds what has changed on any board with one query: for the heads written since the last one.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "store/google/context.h"

namespace tally::google {

// For one thread at a time.
class ChangeFeed {
 public:
  // `now` is the present on the database's clock. The context must outlive it.
  ChangeFeed(const Context& context, absl::Time now)
      : context_(context), clock_offset_(now - context.environment.now()) {}

  absl::StatusOr<std::vector<Change>> Poll();

 private:
  const Context& context_;
  const absl::Duration clock_offset_;
  Moment started_;
  Moment polled_;
  std::map<std::string, std::int64_t> seen_;  // Each board's last news.
};

}  // namespace tally::google
