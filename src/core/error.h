// What the world can cause is a returned status with one of these codes. What only a bug can cause
// is a TALLY_CHECK, which stays on in release builds and which no input may reach.
#pragma once

#include <absl/status/status.h>
#include <absl/status/statusor.h>
#include <fmt/core.h>

#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

namespace tally {

enum class ErrorCode : std::uint8_t {
  kInvalid,
  kUnauthorized,
  kForbidden,
  kNotFound,
  kIdConflict,
  kCountChanged,
  kOverflow,
  kSettingLocked,
  kTooLarge,
  kRateLimited,
  kTooManyKeys,
  kUnavailable,     // Not applied, and never will be.
  kOutcomeUnknown,  // May be applied, now or later.
};

absl::Status MakeError(ErrorCode code, std::string_view message);

// A message says what was wrong and what to do next.
template <typename... Args>
absl::Status Error(ErrorCode code, fmt::format_string<Args...> format, Args&&... args) {
  return MakeError(code, fmt::format(format, std::forward<Args>(args)...));
}

// The code of a failed status that Error() made.
ErrorCode CodeOf(const absl::Status& status);
std::string_view MessageOf(const absl::Status& status);
// As clients see it, such as "id_conflict".
std::string_view NameOf(ErrorCode code);

absl::Status WithRetryAfter(absl::Status status, int seconds);
std::optional<int> RetryAfterSeconds(const absl::Status& status);

[[noreturn]] void CheckFailed(const char* condition, const char* file, int line);

}  // namespace tally

#define TALLY_CHECK(condition) \
  ((condition) ? static_cast<void>(0) : ::tally::CheckFailed(#condition, __FILE__, __LINE__))

#define TALLY_RETURN_IF_ERROR(expression) \
  if (absl::Status tally_status = (expression); !tally_status.ok()) return tally_status

#define TALLY_CONCAT_INNER(a, b) a##b
#define TALLY_CONCAT(a, b) TALLY_CONCAT_INNER(a, b)
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are declared here.
#define TALLY_ASSIGN_OR_RETURN_INNER(held, target, expression) \
  auto held = (expression);                                    \
  if (!held.ok()) return held.status();                        \
  target = *std::move(held)
// NOLINTEND(bugprone-macro-parentheses)
#define TALLY_ASSIGN_OR_RETURN(target, expression) \
  TALLY_ASSIGN_OR_RETURN_INNER(TALLY_CONCAT(tally_held_, __LINE__), target, expression)
