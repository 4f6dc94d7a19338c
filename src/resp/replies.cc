#include "resp/replies.h"

#include <algorithm>

#include "core/key.h"

namespace tally::resp {

bool ReportFailure(const Answer& answer, Writer& out) {
  const auto failed = std::ranges::find_if(answer.results, Failed);
  if (failed == answer.results.end()) return false;
  out.Error(failed->status);
  return true;
}

bool ReportFailedWrite(const Answer& answer, Writer& out) {
  for (const Result& result : answer.results) {
    if (result.status.ok()) continue;
    out.Error(result.status);
    return true;
  }
  return false;
}

bool RefuseKey(std::string_view key, Plan& plan) {
  const absl::Status status = CheckText("key", key, kMaxKeyBytes);
  if (!status.ok()) plan.reply().Error(status);
  return !status.ok();
}

void ReplyNewCount(const Answer& answer, Writer& out) {
  const Result& result = answer.results.front();
  result.status.ok() ? out.Integer(result.count) : out.Error(result.status);
}

}  // namespace tally::resp
