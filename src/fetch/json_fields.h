// Forgiving access to the JSON that other services send: what is missing, or of another type, reads
// as empty.
#pragma once

#include <boost/json/parse.hpp>
#include <boost/json/value.hpp>
#include <span>
#include <string_view>

namespace tally {

// Null if the text is no JSON.
inline boost::json::value ParseOrNull(std::string_view text) {
  boost::system::error_code ignored;
  // Firestore nests four levels of JSON for each of a document's twenty.
  boost::json::parse_options options;
  options.max_depth = 128;
  return boost::json::parse(text, ignored, {}, options);
}

inline const boost::json::value& Member(const boost::json::value& object, std::string_view name) {
  static const boost::json::value kNull;
  const auto* member = object.is_object() ? object.get_object().if_contains(name) : nullptr;
  return member == nullptr ? kNull : *member;
}

inline std::string_view TextOf(const boost::json::value& value) {
  return value.is_string() ? std::string_view(value.get_string()) : std::string_view();
}

inline std::string_view TextAt(const boost::json::value& object, std::string_view name) {
  return TextOf(Member(object, name));
}

inline std::span<const boost::json::value> ItemsOf(const boost::json::value& value) {
  if (!value.is_array()) return {};
  return {value.get_array().data(), value.get_array().size()};
}

}  // namespace tally
