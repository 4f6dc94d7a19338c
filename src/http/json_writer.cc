#include "http/json_writer.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/json/serialize.hpp>

namespace tally::http {

JsonObject& JsonObject::Text(std::string_view name, std::string_view text) {
  Name(name);
  const auto needs_escape = [](unsigned char c) { return c < ' ' || c == '"' || c == '\\'; };
  if (std::ranges::any_of(text, needs_escape)) {
    out_ += boost::json::serialize(boost::json::string_view(text));
  } else {
    out_ += '"';
    out_ += text;
    out_ += '"';
  }
  return *this;
}

JsonObject& JsonObject::Number(std::string_view name, std::int64_t number) {
  const fmt::format_int digits(number);
  return Json(name, {digits.data(), digits.size()});
}

JsonObject& JsonObject::Json(std::string_view name, std::string_view json) {
  Name(name);
  out_ += json;
  return *this;
}

JsonObject& JsonObject::TextIfAny(std::string_view name, std::string_view text) {
  return text.empty() ? *this : Text(name, text);
}

JsonObject& JsonObject::NumberIfAny(std::string_view name, std::optional<std::int64_t> number) {
  return number ? Number(name, *number) : *this;
}

JsonObject JsonObject::Object(std::string_view name) {
  Name(name);
  return JsonObject(out_);
}

JsonArray JsonObject::Array(std::string_view name) {
  Name(name);
  return JsonArray(out_);
}

void JsonObject::Name(std::string_view name) {
  if (out_.back() != '{') out_ += ',';
  out_ += '"';
  out_ += name;
  out_ += '"';
  out_ += ':';
}

JsonObject JsonArray::Object() {
  if (out_.back() != '[') out_ += ',';
  return JsonObject(out_);
}

}  // namespace tally::http
