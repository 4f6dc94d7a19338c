// A board's settings. Each is declared once, in the table of settings.cc.
#pragma once

#include <absl/time/time.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.h"
#include "core/records.h"
#include "core/rights.h"
#include "core/window.h"

namespace re2 {
class RE2;
}

namespace tally {

struct Settings {
  Rights public_rights;
  std::optional<std::vector<std::string>> origins;
  bool url_keys = false;
  std::vector<std::string> keep_query;
  std::optional<Count> user_limit;
  std::optional<std::int64_t> user_limit_seconds;
  std::vector<Window> windows;
  std::string timezone_name = "UTC";
  absl::TimeZone timezone;
  std::set<std::string, std::less<>> hidden;  // Normalised.
  std::shared_ptr<const re2::RE2> public_key_pattern;
  std::int64_t public_max_keys = 100'000;
  std::int64_t public_rate = 600;
  std::string firebase_project;
  Placement placement;
};

// Applies a JSON object of settings, in which null restores a default.
absl::StatusOr<Settings> PatchSettings(Settings settings, std::string_view patch);

// Every setting, as a JSON object that PatchSettings takes.
std::string SettingsToJson(const Settings& settings);

// The first setting that differs and that cannot change under existing counts, or empty.
std::string_view LockedDifference(const Settings& before, const Settings& after);

// Whether the board keeps sets of this calendar unit. Rolling windows need the days.
bool KeepsSets(const Settings& settings, Window::Unit unit);

bool MatchesPublicKeyPattern(const Settings& settings, std::string_view key);

}  // namespace tally
