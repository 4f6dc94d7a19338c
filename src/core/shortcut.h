// Most operations only add to one all-time counter, or read it, and most of their cost is finding
// out that this is all, and which counter. The rules name that counter in Step::shortcut. While the
// batch has changed no board, later passes and the next operations on that key go straight to it.
#pragma once

#include "core/counter_table.h"
#include "core/result.h"

namespace tally {

// Whether the operation asks for nothing more. Its caller and its board may still.
inline bool IsPlain(const Increment& increment) {
  return increment.by >= 0 && !increment.id && !increment.user && increment.ignore == Reason::kNone;
}
inline bool IsPlain(const ReadCount& read) {
  return !read.user && read.window.window.unit == Window::Unit::kAllTime && !read.window.at;
}

// Each fills in all of the result but its key.
inline absl::Status ApplyPlain(const Increment& increment, CounterTable& counters,
                               CounterId counter, Result& result) {
  result.existed = counters.exists(counter);
  absl::Status status = counters.Add(counter, increment.by);
  result.count = counters.count(counter);
  result.applied = increment.by;
  return status;
}

inline absl::Status ApplyPlain(const ReadCount& /*read*/, const CounterTable& counters,
                               CounterId counter, Result& result) {
  result.existed = counters.exists(counter);
  result.count = counters.count(counter);
  const absl::Status& refusal = counters.refusal(counter);
  return refusal.ok() || CodeOf(refusal) == ErrorCode::kNotFound ? absl::OkStatus() : refusal;
}

}  // namespace tally
