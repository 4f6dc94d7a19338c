#include "core/window.h"

#include <absl/time/time.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "core/key.h"

namespace tally {
namespace {

constexpr int kFirstYear = 1970;
constexpr int kLastYear = 9998;  // So that no time zone carries a day into five digits.

struct UnitName {
  Window::Unit unit;
  std::string_view name;
};

constexpr auto kUnitNames = std::to_array<UnitName>({
    {Window::Unit::kDay, "day"},
    {Window::Unit::kWeek, "week"},
    {Window::Unit::kMonth, "month"},
    {Window::Unit::kYear, "year"},
});

}  // namespace

absl::StatusOr<Window> ParseWindow(std::string_view text) {
  const auto* row = std::ranges::find(kUnitNames, text, &UnitName::name);
  if (row != kUnitNames.end()) return Window{.unit = row->unit};
  Window rolling{.unit = Window::Unit::kRolling};
  std::from_chars(text.data(), text.data() + text.size(), rolling.days);
  if (rolling.days >= 1 && rolling.days <= kMaxRollingDays && NameOf(rolling) == text) {
    return rolling;
  }
  return Error(ErrorCode::kInvalid, "{} is no window: use day, week, month, year, or 1d to {}d",
               Quote(text), kMaxRollingDays);
}

std::string NameOf(Window window) {
  if (window.unit == Window::Unit::kAllTime) return "all time";
  if (window.unit == Window::Unit::kRolling) return fmt::format("{}d", window.days);
  return std::string(std::ranges::find(kUnitNames, window.unit, &UnitName::unit)->name);
}

absl::StatusOr<absl::CivilDay> ParseDay(std::string_view parameter, std::string_view text) {
  absl::CivilDay day;
  if (!absl::ParseCivilTime(std::string(text), &day) || day.year() < kFirstYear ||
      day.year() > kLastYear || FormatDay(day) != text) {
    return Error(ErrorCode::kInvalid, "{} must be a date from {} on, as YYYY-MM-DD, not {}",
                 parameter, kFirstYear, Quote(text));
  }
  return day;
}

std::string FormatDay(absl::CivilDay day) {
  return fmt::format("{:04}-{:02}-{:02}", day.year(), day.month(), day.day());
}

absl::StatusOr<std::int64_t> ParseTime(std::string_view text) {
  // Abseil alone would also take "infinite-future" and one-digit fields.
  static const RE2 kShape(R"(\d{4}-\d\d-\d\d[Tt]\d\d:\d\d:\d\d(\.\d+)?([Zz]|[+-]\d\d:\d\d))");
  const std::string copy(text);
  absl::Time time;
  if (!RE2::FullMatch(copy, kShape) || !absl::ParseTime(absl::RFC3339_full, copy, &time, nullptr) ||
      time < absl::UnixEpoch() || absl::ToCivilYear(time, absl::UTCTimeZone()).year() > kLastYear) {
    return Error(ErrorCode::kInvalid,
                 "time must be in RFC 3339 form and from {} on, like 2026-10-24T21:59:59Z, not {}",
                 kFirstYear, Quote(text));
  }
  return absl::ToUnixSeconds(time);
}

std::string PeriodOf(Window::Unit unit, absl::CivilDay day) {
  switch (unit) {
    case Window::Unit::kWeek:
      return "w" + FormatDay(absl::PrevWeekday(day + 1, absl::Weekday::monday));
    case Window::Unit::kMonth:
      return fmt::format("m{:04}-{:02}", day.year(), day.month());
    case Window::Unit::kYear:
      return fmt::format("y{:04}", day.year());
    default:
      TALLY_CHECK(unit == Window::Unit::kDay);
      return "d" + FormatDay(day);
  }
}

}  // namespace tally
