#include "store/google/template.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <re2/re2.h>

#include <algorithm>
#include <boost/url/decode_view.hpp>
#include <boost/url/encode.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>

#include "core/key.h"
#include "core/string_map.h"

namespace tally::google {
namespace {

constexpr std::size_t kMaxDocumentIdBytes = 1500;
constexpr std::size_t kMaxSteps = 20;
constexpr std::string_view kNamespaceParameter = "?namespace=";

bool IsLegalId(Mode mode, std::string_view id) {
  if (id.empty() || (id.size() >= 4 && id.starts_with("__") && id.ends_with("__"))) return false;
  return mode == Mode::kDatastore ||
         (id != "." && id != ".." && id.find('/') == std::string_view::npos);
}

// With one spelling for each number, so that 7 and 007 cannot be two keys of one entity.
bool IsNumericId(std::string_view id) {
  std::int64_t number = 0;
  return absl::SimpleAtoi(AbslView(id), &number) && number != 0 && std::to_string(number) == id;
}

std::string EscapeId(std::string_view key) {
  return "~" + boost::urls::encode(key, boost::urls::unreserved_chars);
}

// The text that EscapeId would turn into this id.
std::optional<std::string> UnescapeId(std::string_view id) {
  if (!id.starts_with('~')) return std::nullopt;
  const auto encoded = boost::urls::make_pct_string_view(id.substr(1));
  if (!encoded) return std::nullopt;
  std::string key = encoded->decode();
  return !key.empty() && EscapeId(key) == id ? std::optional(std::move(key)) : std::nullopt;
}

absl::Status BadTemplate(std::string_view text, std::string_view why) {
  return Error(ErrorCode::kInvalid, "the path {} {}", Quote(text), why);
}

}  // namespace

absl::StatusOr<Template> Template::ParseAny(std::string_view text, Mode mode,
                                            std::string_view space) {
  std::string_view path = text;
  if (const std::size_t at = path.find(kNamespaceParameter); at != std::string_view::npos) {
    space = path.substr(at + kNamespaceParameter.size());
    path = path.substr(0, at);
    TALLY_RETURN_IF_ERROR(CheckNamespace(mode, space));
  }
  if (path.starts_with('/')) path.remove_prefix(1);
  if (path.ends_with('/')) path.remove_suffix(1);
  const std::vector<std::string> segments = absl::StrSplit(AbslView(path), '/');
  if (segments.size() % 2 != 0 || segments.size() > 2 * kMaxSteps) {
    return BadTemplate(text, "must be pairs of a collection and an id, as in like/{key}");
  }

  Template parsed;
  parsed.mode_ = mode;
  parsed.pattern_.space = space;
  for (std::size_t i = 0; i < segments.size(); i += 2) {
    PathStep step = {segments[i], segments[i + 1], segments[i + 1].ends_with(":int}")};
    const bool hole = step.id == "{key}" || step.id == "{key:int}";
    if (std::string number; RE2::FullMatch(step.id, R"(\{(-?\d+):int\})", &number)) {
      if (!IsNumericId(number)) return BadTemplate(text, "holds a number that is no entity's id");
      step.id = number;
    }
    if (RE2::PartialMatch(step.collection + (hole ? "" : step.id), "[{}]")) {
      return BadTemplate(text, "may hold {key} only as a whole id, as in like/{key}");
    }
    if (!IsLegalId(mode, step.collection) || !IsLegalId(mode, step.id)) {
      return BadTemplate(text, "has an empty or reserved segment");
    }
    if (step.numeric && mode == Mode::kFirestore) {
      return BadTemplate(text, "has a numeric id, which only Datastore has; use {key}");
    }
    if (step.collection.starts_with("tally_") || (i == 0 && step.collection == "tally")) {
      return BadTemplate(text, "is among Tally's own documents; choose another collection");
    }
    if (hole) {
      step.id.clear();
      parsed.holes_.push_back(i / 2);
    }
    parsed.pattern_.steps.push_back(std::move(step));
  }
  return parsed;
}

absl::StatusOr<Template> Template::Parse(std::string_view text, Mode mode, std::string_view space) {
  TALLY_ASSIGN_OR_RETURN(Template parsed, ParseAny(text, mode, space));
  if (parsed.holes_.empty()) return BadTemplate(text, "must hold {key}, as in like/{key}");
  return parsed;
}

absl::StatusOr<Path> Template::ParsePath(std::string_view text, Mode mode, std::string_view space) {
  TALLY_ASSIGN_OR_RETURN(Template parsed, ParseAny(text, mode, space));
  if (!parsed.holes_.empty()) return BadTemplate(text, "must name one document, without {key}");
  return std::move(parsed.pattern_);
}

// A key that looks like an escaped one is escaped too, or two keys would share a document.
bool Template::Escapes(std::string_view key) const {
  std::optional<std::string> text(key);
  while (text && IsLegalId(mode_, *text)) text = UnescapeId(*text);
  return text.has_value();
}

absl::StatusOr<Path> Template::PathOf(std::string_view key) const {
  const std::string id = Escapes(key) ? EscapeId(key) : std::string(key);
  if (id.size() > kMaxDocumentIdBytes) {
    return Error(ErrorCode::kInvalid, "the key {} is too long for a document's id once escaped",
                 Quote(key));
  }
  Path path = pattern_;
  for (const std::size_t hole : holes_) {
    if (path.steps[hole].numeric && !IsNumericId(key)) {
      return Error(ErrorCode::kInvalid, "this board's keys are numeric ids, and {} is not one",
                   Quote(key));
    }
    path.steps[hole].id = id;
  }
  return path;
}

std::optional<std::string> Template::KeyOf(const Path& path) const {
  if (path.steps.size() != pattern_.steps.size()) return std::nullopt;
  std::string key = path.steps[first_hole()].id;
  if (auto escaped = UnescapeId(key); escaped && Escapes(*escaped)) key = *std::move(escaped);
  if (!CheckText("key", key, kMaxKeyBytes).ok()) return std::nullopt;
  const absl::StatusOr<Path> expected = PathOf(key);
  return expected.ok() && *expected == path ? std::optional(std::move(key)) : std::nullopt;
}

Collection Template::collection() const {
  Path parent = pattern_;
  parent.steps.resize(first_hole());
  return {.parent = std::move(parent),
          .name = pattern_.steps.back().collection,
          .group = mode_ == Mode::kDatastore || first_hole() + 1 < pattern_.steps.size()};
}

Path Template::LowerBound(std::string_view id) const {
  while (!id.empty() && !IsLegalId(mode_, id)) id.remove_suffix(1);
  Path path = pattern_;
  path.steps.resize(first_hole() + 1);
  PathStep& step = path.steps.back();
  step.id = step.numeric ? std::to_string(INT64_MIN) : std::string(id.empty() ? "\x01" : id);
  return path;
}

std::vector<std::string> Template::IdPrefixes(std::string_view prefix) const {
  if (prefix.empty() || pattern_.steps[first_hole()].numeric) return {""};
  std::vector<std::string> prefixes = {EscapeId(prefix)};
  if (mode_ == Mode::kDatastore || prefix.find('/') == std::string_view::npos) {
    prefixes.emplace_back(prefix);
  }
  std::ranges::sort(prefixes);
  if (prefixes.size() == 2 && prefixes[1].starts_with(prefixes[0])) prefixes.pop_back();
  return prefixes;
}

}  // namespace tally::google
