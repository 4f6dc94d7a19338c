#include "transfer/columns.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <vector>

#include "core/key.h"

namespace tally::transfer {
namespace {

struct Role {
  std::string_view name;
  // The usual names, folded. The second list counts only if nothing has a name from the first.
  std::array<const char*, 2> usual;
};

constexpr Role kKeyRole = {
    "key", {"key", "url path page pathname pageurl pagepath pagepathandscreenclass slug member"}};
// LeanCloud's counters call their count "time"; beside any other count, it is a time.
constexpr Role kCountRole = {
    "count", {"count views pageviews viewcount likes likecount hits plays claps score", "time"}};
constexpr Role kTitleRole = {"title", {"title", "pagetitle"}};

// "Page Views" and "page_views" are one name.
std::string Fold(const std::string& name) {
  return absl::StrReplaceAll(absl::AsciiStrToLower(name),
                             {{" ", ""}, {"_", ""}, {"-", ""}, {"\u00A0", ""}});
}

std::vector<std::size_t> Named(std::span<const std::string> names,
                               const std::vector<std::string>& wanted) {
  std::vector<std::size_t> found;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (std::ranges::find(wanted, Fold(names[i])) != wanted.end()) found.push_back(i);
  }
  return found;
}

std::vector<std::size_t> Candidates(std::span<const std::string> names, const Role& role,
                                    const std::string& chosen) {
  if (chosen.empty()) {
    const auto found = Named(names, absl::StrSplit(role.usual[0], ' '));
    return found.empty() ? Named(names, absl::StrSplit(role.usual[1], ' ')) : found;
  }
  std::size_t number = 0;
  if (absl::SimpleAtoi(chosen, &number) && number - 1 < names.size()) return {number - 1};
  return Named(names, {Fold(chosen)});
}

absl::Status Missing(std::span<const std::string> names, const Role& role,
                     const std::string& chosen) {
  constexpr std::size_t kMostShown = 12;
  std::vector<std::string> shown;
  for (const std::string& name : names.first(std::min(names.size(), kMostShown))) {
    shown.push_back(Quote(name));
  }
  return Error(ErrorCode::kNotFound, "none of {} is {}; name the {} with --{}-column",
               fmt::join(shown, ", "),
               chosen.empty() ? fmt::format("a usual name for the {}", role.name) : Quote(chosen),
               role.name, role.name);
}

absl::Status CheckSingle(std::span<const std::string> names, const Role& role,
                         const std::vector<std::size_t>& found) {
  if (found.size() < 2) return absl::OkStatus();
  return Error(ErrorCode::kInvalid,
               "which is the {}: {} (column {}) or {} (column {})? Choose with --{}-column",
               role.name, Quote(names[found[0]]), found[0] + 1, Quote(names[found[1]]),
               found[1] + 1, role.name);
}

}  // namespace

absl::StatusOr<Columns> ChooseColumns(std::span<const std::string> names, const Layout& layout) {
  const auto keys = Candidates(names, kKeyRole, layout.key_column);
  const auto counts = Candidates(names, kCountRole, layout.count_column);
  const auto titles = Candidates(names, kTitleRole, layout.title_column);
  if (keys.empty()) return Missing(names, kKeyRole, layout.key_column);
  if (counts.empty()) return Missing(names, kCountRole, layout.count_column);
  if (titles.empty() && !layout.title_column.empty()) {
    return Missing(names, kTitleRole, layout.title_column);
  }
  TALLY_RETURN_IF_ERROR(CheckSingle(names, kKeyRole, keys));
  TALLY_RETURN_IF_ERROR(CheckSingle(names, kCountRole, counts));
  TALLY_RETURN_IF_ERROR(CheckSingle(names, kTitleRole, titles));
  if (keys == counts) {
    return Error(ErrorCode::kInvalid, "{} cannot be both the key and the count",
                 Quote(names[keys[0]]));
  }
  Columns columns = {.key = keys[0], .count = counts[0]};
  if (!titles.empty()) columns.title = titles[0];
  return columns;
}

}  // namespace tally::transfer
