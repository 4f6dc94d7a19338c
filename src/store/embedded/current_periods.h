// The periods that it is now, somewhere on Earth. Their sets stay in memory.
#pragma once

#include <absl/time/civil_time.h>
#include <absl/time/time.h>

#include <string_view>

#include "core/string_map.h"
#include "core/window.h"

namespace tally::embedded {

class CurrentPeriods {
 public:
  explicit CurrentPeriods(absl::Time now) {
    constexpr absl::Duration kBeyondEveryZone = absl::Hours(15);
    for (const absl::Time time : {now - kBeyondEveryZone, now, now + kBeyondEveryZone}) {
      using enum Window::Unit;
      const absl::CivilDay day = absl::ToCivilDay(time, absl::UTCTimeZone());
      for (const auto unit : {kDay, kWeek, kMonth, kYear}) periods_.insert(PeriodOf(unit, day));
    }
  }

  // All time is one of them.
  [[nodiscard]] bool Has(std::string_view period) const {
    return period.empty() || periods_.contains(period);
  }

 private:
  StringSet periods_;
};

}  // namespace tally::embedded
