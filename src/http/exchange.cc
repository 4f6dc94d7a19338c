#include "http/exchange.h"

namespace tally::http {

std::function<void()> Exchange::Defer() {
  deferred_ = true;
  return [this, owner = requester->shared_from_this()] { Finish(); };
}

void Exchange::OnAnswer() {
  if (const absl::Status error = FirstError(); !error.ok()) return Fail(error);
  if (!abandoned) render(*this);
  if (!deferred_) Finish();
}

void Exchange::Fail(const absl::Status& error) {
  reply.Fail(error);
  Finish();
}

void Exchange::Finish() {
  replied = true;
  requester->OnReply(*this);
}

void Exchange::Reset() {
  Clear();
  message.Clear();
  reply.Clear();
  route = nullptr;
  name = list = {};
  order = Order::kRead;
  render = nullptr;
  replied = abandoned = deferred_ = false;
}

absl::Status Exchange::FirstError() const {
  for (std::size_t i = 0; i < results.size(); ++i) {
    const absl::Status& status = results[i].status;
    if (status.ok()) continue;
    if (list.empty() || (atomic && !failed_operation)) return status;
    const absl::Status placed =
        Error(CodeOf(status), "{}[{}]: {}", list, failed_operation.value_or(i), MessageOf(status));
    const std::optional<int> retry_after = RetryAfterSeconds(status);
    return retry_after ? WithRetryAfter(placed, *retry_after) : placed;
  }
  return absl::OkStatus();
}

}  // namespace tally::http
