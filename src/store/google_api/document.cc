#include "store/google_api/document.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

#include <algorithm>

#include "core/string_map.h"

namespace tally::google {

Path Path::Child(std::string collection, std::string id) const {
  Path child = *this;
  child.steps.push_back({std::move(collection), std::move(id)});
  return child;
}

Path Path::Parent() const { return {space, {steps.begin(), steps.end() - 1}}; }

std::string Path::ToString() const {
  std::string text;
  for (const PathStep& step : steps) {
    if (!text.empty()) text += '/';
    text.append(step.collection).append("/").append(step.id);
  }
  return text;
}

std::string FlatName(std::string_view dotted) {
  std::string flat(dotted);
  std::ranges::replace(flat, '.', kInside);
  return flat;
}

std::string MaskPath(std::string_view flat) {
  const auto plain = [](unsigned char c) { return absl::ascii_isalnum(c) || c == '_'; };
  std::string path;
  for (const absl::string_view name : absl::StrSplit(AbslView(flat), kInside)) {
    if (!path.empty()) path += '.';
    if (!name.empty() && !absl::ascii_isdigit(name[0]) && std::ranges::all_of(name, plain)) {
      path.append(name.data(), name.size());
    } else {
      path += "`" + absl::StrReplaceAll(name, {{"\\", "\\\\"}, {"`", "\\`"}}) + "`";
    }
  }
  return path;
}

const Value* Document::Find(std::string_view name) const {
  const auto found = fields.find(name);
  return found == fields.end() ? nullptr : &found->second;
}

std::optional<std::int64_t> Document::Integer(std::string_view name) const {
  const Value* value = Find(name);
  if (value == nullptr || value->type != Value::Type::kInteger) return std::nullopt;
  return value->integer;
}

std::string_view Document::Text(std::string_view name) const {
  const Value* value = Find(name);
  return value == nullptr ? std::string_view() : value->text;
}

}  // namespace tally::google
