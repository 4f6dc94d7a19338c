#include "core/settings.h"

#include <absl/strings/ascii.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <limits>

#include "core/json.h"
#include "core/key.h"

namespace tally {
namespace {

constexpr std::int64_t kLargest = std::numeric_limits<std::int64_t>::max();
constexpr std::int64_t kTenYearsInSeconds = std::int64_t{3653} * 24 * 3600;
constexpr std::int64_t kMaxPublicRate = 1'000'000'000'000;
constexpr std::size_t kMaxListItems = 100;
constexpr std::size_t kMaxNameBytes = 200;

struct Setting {
  std::string_view name;
  bool locked = false;  // Once the board has counts.
  json::value (*get)(const Settings&);
  // Is given null only where that is the default.
  absl::Status (*set)(Settings&, std::string_view name, const json::value&);
};

template <typename T>
json::value OrNull(const std::optional<T>& value) {
  return value ? json::value(*value) : json::value();
}

json::value OrNull(const std::string& text) {
  return text.empty() ? json::value() : json::value(text);
}

json::value ListOf(const auto& texts) { return json::array(texts.begin(), texts.end()); }

// Stores what was read, or makes the field empty if the JSON is null.
template <typename Field, typename Value>
absl::Status Assign(Field& field, const json::value& json, absl::StatusOr<Value> read) {
  if (json.is_null()) {
    field = Field();
  } else {
    TALLY_ASSIGN_OR_RETURN(field, std::move(read));
  }
  return absl::OkStatus();
}

absl::Status SetOrigins(Settings& settings, std::string_view name, const json::value& json) {
  static const RE2 kOrigin(R"((?:(https://[^/?#@*\s]+?)(?::443)?|(http://[^/?#@*\s]+?)(?::80)?|)"
                           R"(([a-z][a-z0-9+.-]*://[^/?#@*\s]+))/?)");
  TALLY_RETURN_IF_ERROR(
      Assign(settings.origins, json, json::Texts(name, json, kMaxListItems, kMaxKeyBytes)));
  if (!settings.origins) return absl::OkStatus();
  for (std::string& origin : *settings.origins) {
    // As browsers send it: in lower case, with no default port or final slash.
    std::string secure;
    std::string plain;
    std::string other;
    if (!RE2::FullMatch(absl::AsciiStrToLower(origin), kOrigin, &secure, &plain, &other)) {
      return Error(ErrorCode::kInvalid,
                   "origins cannot hold {}: write a scheme and a host, like https://example.com",
                   Quote(origin));
    }
    origin = secure.append(plain).append(other);
  }
  return absl::OkStatus();
}

absl::Status SetKeys(Settings& settings, std::string_view /*name*/, const json::value& json) {
  if (json != "exact" && json != "url") {
    return Error(ErrorCode::kInvalid, R"(keys must be "exact" or "url")");
  }
  settings.url_keys = json == "url";
  return absl::OkStatus();
}

json::value GetWindows(const Settings& settings) {
  json::array names;
  for (const Window window : settings.windows) names.emplace_back(NameOf(window));
  return names;
}

absl::Status SetWindows(Settings& settings, std::string_view name, const json::value& json) {
  TALLY_ASSIGN_OR_RETURN(const auto names, json::Texts(name, json, kMaxListItems, kMaxNameBytes));
  settings.windows.clear();
  for (const std::string& text : names) {
    const absl::StatusOr<Window> window = ParseWindow(text);
    if (!window.ok()) return Error(ErrorCode::kInvalid, "windows: {}", MessageOf(window.status()));
    settings.windows.push_back(*window);
  }
  return absl::OkStatus();
}

absl::Status SetTimezone(Settings& settings, std::string_view name, const json::value& json) {
  // Abseil would also open a path, or take the zone of whichever machine it runs on.
  static const RE2 kZoneName("[A-Z][A-Za-z0-9_+/-]*");
  TALLY_ASSIGN_OR_RETURN(settings.timezone_name, json::Text(name, json, kMaxNameBytes));
  if (RE2::FullMatch(settings.timezone_name, kZoneName) &&
      absl::LoadTimeZone(settings.timezone_name, &settings.timezone)) {
    return absl::OkStatus();
  }
  return Error(ErrorCode::kInvalid, "timezone {} is unknown: use an IANA name, like Europe/Madrid",
               Quote(settings.timezone_name));
}

absl::Status SetHidden(Settings& settings, std::string_view name, const json::value& json) {
  TALLY_ASSIGN_OR_RETURN(const auto keys, json::Texts(name, json, kMaxItems, kMaxKeyBytes));
  settings.hidden = {keys.begin(), keys.end()};
  return absl::OkStatus();
}

json::value GetPattern(const Settings& settings) {
  return OrNull(settings.public_key_pattern ? settings.public_key_pattern->pattern() : "");
}

absl::Status SetPattern(Settings& settings, std::string_view name, const json::value& json) {
  settings.public_key_pattern = nullptr;
  if (json.is_null()) return absl::OkStatus();
  TALLY_ASSIGN_OR_RETURN(const std::string text, json::Text(name, json, kMaxKeyBytes));
  settings.public_key_pattern = std::make_shared<const RE2>(text, RE2::Quiet);
  if (settings.public_key_pattern->ok()) return absl::OkStatus();
  return Error(ErrorCode::kInvalid, "{} is no regular expression in RE2's syntax: {}", name,
               settings.public_key_pattern->error());
}

absl::Status SetDocument(Settings& settings, std::string_view name, const json::value& json) {
  std::string& document = settings.placement.document;
  TALLY_RETURN_IF_ERROR(Assign(document, json, json::Text(name, json, kMaxKeyBytes)));
  if (document.empty() || document.find("{key}") != std::string::npos ||
      document.find("{key:int}") != std::string::npos) {
    return absl::OkStatus();
  }
  return Error(ErrorCode::kInvalid, "document must hold {{key}}, as in like/{{key}}");
}

absl::Status SetCreateDocuments(Settings& settings, std::string_view name,
                                const json::value& json) {
  if (!json.is_bool()) return Error(ErrorCode::kInvalid, "{} must be true or false", name);
  settings.placement.create_documents = json.get_bool();
  return absl::OkStatus();
}

constexpr auto kPublicRights = std::to_array({Right::kRead, Right::kRank, Right::kIncrement});

constexpr auto kSettings = std::to_array<Setting>({
    {.name = "public",
     .get = [](const Settings& s) { return json::value(json::ToJson(s.public_rights)); },
     .set =
         [](Settings& s, std::string_view name, const json::value& json) {
           return Assign(s.public_rights, json, json::RightsFrom(name, json, kPublicRights));
         }},
    {.name = "origins",
     .get = [](const Settings& s) { return s.origins ? ListOf(*s.origins) : json::value(); },
     .set = SetOrigins},
    {.name = "keys",
     .locked = true,
     .get = [](const Settings& s) { return json::value(s.url_keys ? "url" : "exact"); },
     .set = SetKeys},
    {.name = "keep_query",
     .get = [](const Settings& s) { return ListOf(s.keep_query); },
     .set =
         [](Settings& s, std::string_view name, const json::value& json) {
           return Assign(s.keep_query, json, json::Texts(name, json, kMaxListItems, kMaxNameBytes));
         }},
    {.name = "user_limit",
     .get = [](const Settings& s) { return OrNull(s.user_limit); },
     .set =
         [](Settings& s, std::string_view name, const json::value& json) {
           return Assign(s.user_limit, json, json::Integer(name, json, 1, kLargest));
         }},
    {.name = "user_limit_seconds",
     .get = [](const Settings& s) { return OrNull(s.user_limit_seconds); },
     .set =
         [](Settings& s, std::string_view name, const json::value& json) {
           return Assign(s.user_limit_seconds, json,
                         json::Integer(name, json, 1, kTenYearsInSeconds));
         }},
    {.name = "windows", .get = GetWindows, .set = SetWindows},
    {.name = "timezone",
     .locked = true,
     .get = [](const Settings& s) { return json::value(s.timezone_name); },
     .set = SetTimezone},
    {.name = "hidden", .get = [](const Settings& s) { return ListOf(s.hidden); }, .set = SetHidden},
    {.name = "public_key_pattern", .get = GetPattern, .set = SetPattern},
    {.name = "public_max_keys",
     .get = [](const Settings& s) { return json::value(s.public_max_keys); },
     .set =
         [](Settings& s, std::string_view name, const json::value& json) {
           return Assign(s.public_max_keys, json, json::Integer(name, json, 0, kLargest));
         }},
    {.name = "public_rate",
     .get = [](const Settings& s) { return json::value(s.public_rate); },
     .set =
         [](Settings& s, std::string_view name, const json::value& json) {
           return Assign(s.public_rate, json, json::Integer(name, json, 1, kMaxPublicRate));
         }},
    {.name = "firebase_project",
     .get = [](const Settings& s) { return OrNull(s.firebase_project); },
     .set =
         [](Settings& s, std::string_view name, const json::value& json) {
           return Assign(s.firebase_project, json, json::Text(name, json, kMaxNameBytes));
         }},
    {.name = "document",
     .locked = true,
     .get = [](const Settings& s) { return OrNull(s.placement.document); },
     .set = SetDocument},
    {.name = "field",
     .locked = true,
     .get = [](const Settings& s) { return json::value(s.placement.field); },
     .set =
         [](Settings& s, std::string_view name, const json::value& json) {
           return Assign(s.placement.field, json, json::Text(name, json, kMaxNameBytes));
         }},
    {.name = "total_document",
     .get = [](const Settings& s) { return OrNull(s.placement.total_document); },
     .set =
         [](Settings& s, std::string_view name, const json::value& json) {
           return Assign(s.placement.total_document, json, json::Text(name, json, kMaxKeyBytes));
         }},
    {.name = "create_documents",
     .get = [](const Settings& s) { return json::value(s.placement.create_documents); },
     .set = SetCreateDocuments},
});

absl::Status UnknownSetting(std::string_view name) {
  std::string known;
  for (const Setting& setting : kSettings) known.append(", ").append(setting.name);
  return Error(ErrorCode::kInvalid, "unknown setting {}; there are {}", Quote(name),
               known.substr(2));
}

// After the whole patch, since it depends on `keys` and `keep_query`.
absl::Status NormalizeHidden(Settings& settings) {
  std::string scratch;
  for (const std::string& key : std::exchange(settings.hidden, {})) {
    TALLY_ASSIGN_OR_RETURN(const std::string_view normal, NormalizeKey(settings, key, scratch));
    settings.hidden.emplace(normal);
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Settings> PatchSettings(Settings settings, std::string_view patch) {
  TALLY_ASSIGN_OR_RETURN(const json::object object, json::ParseObject(patch));
  for (const auto& member : object) {
    const std::string_view name = member.key();
    const auto* setting = std::ranges::find(kSettings, name, &Setting::name);
    if (setting == kSettings.end()) return UnknownSetting(name);
    const json::value value = member.value().is_null() ? setting->get({}) : member.value();
    TALLY_RETURN_IF_ERROR(setting->set(settings, name, value));
  }
  TALLY_RETURN_IF_ERROR(NormalizeHidden(settings));
  return settings;
}

std::string SettingsToJson(const Settings& settings) {
  json::object object;
  for (const Setting& setting : kSettings) object[setting.name] = setting.get(settings);
  return json::Serialize(object);
}

std::string_view LockedDifference(const Settings& before, const Settings& after) {
  for (const Setting& setting : kSettings) {
    if (setting.locked && setting.get(before) != setting.get(after)) return setting.name;
  }
  return {};
}

bool KeepsSets(const Settings& settings, Window::Unit unit) {
  return std::ranges::any_of(settings.windows, [unit](Window window) {
    return (window.unit == Window::Unit::kRolling ? Window::Unit::kDay : window.unit) == unit;
  });
}

bool MatchesPublicKeyPattern(const Settings& settings, std::string_view key) {
  return !settings.public_key_pattern ||
         RE2::FullMatch({key.data(), key.size()}, *settings.public_key_pattern);
}

}  // namespace tally
