#include "resp/replies.h"

#include <algorithm>

namespace tally::resp {

bool ReportFailure(const Answer& answer, Writer& out) {
  const auto failed = std::ranges::find_if(answer.results, Failed);
  if (failed == answer.results.end()) return false;
  out.Error(failed->status);
  return true;
}

bool SetFailed(const Answer& answer) {
  const Result& result = answer.results.back();
  const bool only_existing = std::get<SetCount>(answer.operations.back().action).only_existing;
  return only_existing ? Failed(result) : !result.status.ok();
}

void ReplyNewCount(const Answer& answer, Writer& out) {
  const Result& result = answer.results.front();
  result.status.ok() ? out.Integer(result.count) : out.Error(result.status);
}

}  // namespace tally::resp
