// Calendar and rolling windows, and the periods (sets) that they are kept in.
#pragma once

#include <absl/time/civil_time.h>

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/error.h"

namespace tally {

inline constexpr int kMaxRollingDays = 31;

struct Window {
  enum class Unit : std::uint8_t { kAllTime, kDay, kWeek, kMonth, kYear, kRolling };

  Unit unit = Unit::kAllTime;
  std::uint8_t days = 0;  // Of a rolling window, today included.

  auto operator<=>(const Window&) const = default;
};

// "day", "week", "month", "year", or "1d" to "31d".
absl::StatusOr<Window> ParseWindow(std::string_view text);
std::string NameOf(Window window);

// Strictly YYYY-MM-DD, from 1970 on. `parameter` names it in the error.
absl::StatusOr<absl::CivilDay> ParseDay(std::string_view parameter, std::string_view text);
std::string FormatDay(absl::CivilDay day);

// RFC 3339, from 1970 on, as Unix seconds.
absl::StatusOr<std::int64_t> ParseTime(std::string_view text);

// The SetName::period of the calendar window that holds `day`.
std::string PeriodOf(Window::Unit unit, absl::CivilDay day);

// A window as a reader asks for it.
struct WindowAt {
  Window window;
  std::optional<absl::CivilDay> at;  // Default: today, in the board's time zone.
};

}  // namespace tally
