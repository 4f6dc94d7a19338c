// A request's query and JSON body as one flat list of values. Unlike a parsed document, it keeps a
// repeated name apart, tells a number out of range from a fraction, and copies no plain text.
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "core/error.h"
#include "core/request.h"

namespace tally::http {

// An object or array is followed by the values within it.
struct Value {
  enum class Kind : std::uint8_t {
    kNull,
    kFlag,
    kInteger,
    kHugeNumber,
    kFraction,  // Or anything else written with a point or an exponent.
    kText,
    kParameter,  // Text in a query, which may also stand for a number or flag.
    kArray,
    kObject,
  };

  Kind kind = Kind::kNull;
  bool taken = false;     // Someone has asked for it.
  std::uint32_t end = 0;  // The index past it and all that it holds.
  std::string_view name;
  std::string_view text;
  std::int64_t number = 0;
};

// Each function appends one value with its contents. Texts point into the input or, where they had
// to be decoded, into `request`.
absl::Status ReadQuery(std::string_view query, Request& request, std::vector<Value>& values);

class JsonReader {
 public:
  JsonReader();
  ~JsonReader();

  absl::Status Read(std::string_view json, Request& request, std::vector<Value>& values);

 private:
  struct Parser;
  std::unique_ptr<Parser> parser_;
};

// Undoes percent-encoding. The result is `text` itself or lives in `request`.
absl::StatusOr<std::string_view> PercentDecode(std::string_view text, bool plus_is_space,
                                               Request& request);

}  // namespace tally::http
