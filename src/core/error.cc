#include "core/error.h"

#include <absl/strings/cord.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <string>

#include "core/string_map.h"

namespace tally {
namespace {

struct ErrorRow {
  ErrorCode code;
  std::string_view name;
  absl::StatusCode carrier;  // A different one for each row, so a status needs no payload.
};

constexpr auto kErrors = std::to_array<ErrorRow>({
    {ErrorCode::kInvalid, "invalid", absl::StatusCode::kInvalidArgument},
    {ErrorCode::kUnauthorized, "unauthorized", absl::StatusCode::kUnauthenticated},
    {ErrorCode::kForbidden, "forbidden", absl::StatusCode::kPermissionDenied},
    {ErrorCode::kNotFound, "not_found", absl::StatusCode::kNotFound},
    {ErrorCode::kIdConflict, "id_conflict", absl::StatusCode::kAlreadyExists},
    {ErrorCode::kCountChanged, "count_changed", absl::StatusCode::kAborted},
    {ErrorCode::kOverflow, "overflow", absl::StatusCode::kOutOfRange},
    {ErrorCode::kSettingLocked, "setting_locked", absl::StatusCode::kFailedPrecondition},
    {ErrorCode::kTooLarge, "too_large", absl::StatusCode::kUnimplemented},
    {ErrorCode::kRateLimited, "rate_limited", absl::StatusCode::kResourceExhausted},
    {ErrorCode::kTooManyKeys, "too_many_keys", absl::StatusCode::kCancelled},
    {ErrorCode::kUnavailable, "unavailable", absl::StatusCode::kUnavailable},
    {ErrorCode::kOutcomeUnknown, "outcome_unknown", absl::StatusCode::kDeadlineExceeded},
});

constexpr const char* kRetryAfter = "tally/retry-after";

const ErrorRow& RowOf(ErrorCode code) { return *std::ranges::find(kErrors, code, &ErrorRow::code); }

}  // namespace

absl::Status MakeError(ErrorCode code, std::string_view message) {
  return {RowOf(code).carrier, AbslView(message)};
}

ErrorCode CodeOf(const absl::Status& status) {
  const auto* row = std::ranges::find(kErrors, status.code(), &ErrorRow::carrier);
  return row == kErrors.end() ? ErrorCode::kUnavailable : row->code;
}

std::string_view MessageOf(const absl::Status& status) {
  return {status.message().data(), status.message().size()};
}

std::string_view NameOf(ErrorCode code) { return RowOf(code).name; }

absl::Status WithRetryAfter(absl::Status status, int seconds) {
  status.SetPayload(kRetryAfter, absl::Cord(absl::AlphaNum(seconds).Piece()));
  return status;
}

std::optional<int> RetryAfterSeconds(const absl::Status& status) {
  const auto payload = status.GetPayload(kRetryAfter);
  int seconds = 0;
  if (!payload || !absl::SimpleAtoi(std::string(*payload), &seconds)) return std::nullopt;
  return seconds;
}

void CheckFailed(const char* condition, const char* file, int line) {
  fmt::print(stderr, "tally: a bug stopped the program at {}:{}: expected {}\n", file, line,
             condition);
  std::abort();
}

}  // namespace tally
