#include "resp/plan.h"

namespace tally::resp {

void Plan::Truncate(const Extent& extent) {
  request_.operations.resize(extent.operations);
  steps_.resize(extent.steps);
  known_.Truncate(extent.known_bytes);
  range_items_ = extent.range_items;
  has_query_ = extent.has_query;
}

void Plan::Finish(Writer& out) {
  const std::span<const Operation> operations = request_.operations;
  const std::span<const Result> results = request_.results;
  const std::string_view known = known_.bytes();
  Step previous;
  for (const Step& step : steps_) {
    if (step.known_end != previous.known_end) {
      out.Append(known.substr(previous.known_end, step.known_end - previous.known_end));
    }
    const std::size_t first = previous.operations_end;
    const std::size_t count = step.operations_end - first;
    step.replier({operations.subspan(first, count), results.subspan(first, count)}, out);
    previous = step;
  }
  out.Append(known.substr(previous.known_end));
  Truncate({});
  request_.Clear();
}

void Plan::Release() {
  request_.operations.shrink_to_fit();
  request_.results.shrink_to_fit();
  steps_.shrink_to_fit();
  known_.Release();
}

}  // namespace tally::resp
