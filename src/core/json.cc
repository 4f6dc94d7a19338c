#include "core/json.h"

#include <algorithm>
#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>

#include "core/key.h"

namespace tally::json {

absl::StatusOr<object> ParseObject(std::string_view text) {
  boost::system::error_code error;
  value parsed = boost::json::parse(text, error);
  if (error) return Error(ErrorCode::kInvalid, "the body is not valid JSON: {}", error.message());
  if (!parsed.is_object()) return Error(ErrorCode::kInvalid, "the body must be a JSON object");
  return std::move(parsed.as_object());
}

std::string Serialize(const value& json) { return boost::json::serialize(json); }

absl::StatusOr<std::int64_t> Integer(std::string_view name, const value& json, std::int64_t least,
                                     std::int64_t most) {
  const std::int64_t* number = json.if_int64();
  if (number != nullptr && *number >= least && *number <= most) return *number;
  return Error(ErrorCode::kInvalid, "{} must be a whole number from {} to {}", name, least, most);
}

absl::StatusOr<std::string> Text(std::string_view name, const value& json, std::size_t max_bytes) {
  if (!json.is_string()) return Error(ErrorCode::kInvalid, "{} must be a string", name);
  TALLY_RETURN_IF_ERROR(CheckText(name, json.get_string(), max_bytes));
  return std::string(json.get_string());
}

absl::StatusOr<std::vector<std::string>> Texts(std::string_view name, const value& json,
                                               std::size_t max_items, std::size_t max_bytes) {
  if (!json.is_array()) return Error(ErrorCode::kInvalid, "{} must be a list of strings", name);
  if (json.get_array().size() > max_items) {
    return Error(ErrorCode::kInvalid, "{} has {} items; the limit is {}", name,
                 json.get_array().size(), max_items);
  }
  const std::string item_name = fmt::format("an item of {}", name);
  std::vector<std::string> texts;
  for (const value& item : json.get_array()) {
    TALLY_ASSIGN_OR_RETURN(std::string text, Text(item_name, item, max_bytes));
    if (std::ranges::find(texts, text) == texts.end()) texts.push_back(std::move(text));
  }
  return texts;
}

absl::StatusOr<Rights> RightsFrom(std::string_view name, const value& json,
                                  std::span<const Right> allowed) {
  TALLY_ASSIGN_OR_RETURN(const auto words, Texts(name, json, kMaxItems, kMaxKeyBytes));
  Rights rights;
  for (const std::string& word : words) {
    const auto right = std::ranges::find(allowed, word, [](Right r) { return NameOf(r); });
    if (right == allowed.end()) {
      Rights choices;
      for (const Right choice : allowed) choices.Add(choice);
      return Error(ErrorCode::kInvalid, "{} cannot hold {}: choose from {}", name, Quote(word),
                   Serialize(ToJson(choices)));
    }
    rights.Add(*right);
  }
  return rights;
}

array ToJson(Rights rights) {
  array names;
  for (const Right right : {Right::kRead, Right::kRank, Right::kIncrement, Right::kAdmin}) {
    if (rights.Has(right)) names.emplace_back(NameOf(right));
  }
  return names;
}

}  // namespace tally::json
