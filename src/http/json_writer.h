// Writes JSON straight into a buffer. An object or array is closed when its writer is destroyed.
// Names are literals that need no escaping, and texts are valid UTF-8.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace tally::http {

class JsonArray;

class JsonObject {
 public:
  explicit JsonObject(std::string& out) : out_(out) { out_ += '{'; }
  ~JsonObject() { out_ += '}'; }
  JsonObject(const JsonObject&) = delete;
  JsonObject& operator=(const JsonObject&) = delete;

  JsonObject& Text(std::string_view name, std::string_view text);
  JsonObject& Number(std::string_view name, std::int64_t number);
  JsonObject& Json(std::string_view name, std::string_view json);
  // These leave out what is empty.
  JsonObject& TextIfAny(std::string_view name, std::string_view text);
  JsonObject& NumberIfAny(std::string_view name, std::optional<std::int64_t> number);

  JsonObject Object(std::string_view name);
  JsonArray Array(std::string_view name);

 private:
  void Name(std::string_view name);

  std::string& out_;
};

class JsonArray {
 public:
  explicit JsonArray(std::string& out) : out_(out) { out_ += '['; }
  ~JsonArray() { out_ += ']'; }
  JsonArray(const JsonArray&) = delete;
  JsonArray& operator=(const JsonArray&) = delete;

  JsonObject Object();

 private:
  std::string& out_;
};

}  // namespace tally::http
