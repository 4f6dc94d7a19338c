#include "http/values.h"

#include <boost/json/basic_parser_impl.hpp>
#include <boost/url/pct_string_view.hpp>
#include <cmath>
#include <functional>
#include <string>
#include <utility>

#include "core/key.h"
#include "http/limits.h"

namespace tally::http {
namespace {

namespace json = boost::json;

// The events of Boost's parser.
class Flattener {
 public:
  using Error = boost::system::error_code;
  using Text = json::string_view;
  static constexpr std::size_t max_array_size = -1;
  static constexpr std::size_t max_object_size = -1;
  static constexpr std::size_t max_string_size = -1;
  static constexpr std::size_t max_key_size = -1;

  void Begin(std::string_view input, Request& request, std::vector<Value>& values) {
    input_ = input;
    request_ = &request;
    values_ = &values;
    open_.clear();
    parts_.clear();
    name_ = {};
  }

  bool on_object_begin(Error& error) { return Open(Value::Kind::kObject, error); }
  bool on_array_begin(Error& error) { return Open(Value::Kind::kArray, error); }
  bool on_object_end(std::size_t /*size*/, Error& /*error*/) { return Close(); }
  bool on_array_end(std::size_t /*size*/, Error& /*error*/) { return Close(); }

  bool on_key_part(Text part, std::size_t size, Error& error) {
    return on_string_part(part, size, error);
  }
  bool on_key(Text last, std::size_t /*size*/, Error& /*error*/) {
    name_ = Whole(last);
    return true;
  }
  bool on_string_part(Text part, std::size_t /*size*/, Error& /*error*/) {
    parts_.append(part.data(), part.size());
    return true;
  }
  bool on_string(Text last, std::size_t /*size*/, Error& error) {
    return Add({.kind = Value::Kind::kText, .text = Whole(last)}, error);
  }

  bool on_int64(std::int64_t number, Text /*digits*/, Error& error) {
    return Add({.kind = Value::Kind::kInteger, .number = number}, error);
  }
  bool on_uint64(std::uint64_t /*number*/, Text /*digits*/, Error& error) {
    return Add({.kind = Value::Kind::kHugeNumber}, error);
  }
  bool on_double(double number, Text /*digits*/, Error& error) {
    const bool huge = std::abs(number) >= 0x1p63;
    return Add({.kind = huge ? Value::Kind::kHugeNumber : Value::Kind::kFraction}, error);
  }
  bool on_bool(bool flag, Error& error) {
    return Add({.kind = Value::Kind::kFlag, .number = flag ? 1 : 0}, error);
  }
  bool on_null(Error& error) { return Add({}, error); }

  static bool on_document_begin(Error& /*error*/) { return true; }
  static bool on_document_end(Error& /*error*/) { return true; }
  static bool on_number_part(Text /*digits*/, Error& /*error*/) { return true; }
  static bool on_comment_part(Text /*part*/, Error& /*error*/) { return true; }
  static bool on_comment(Text /*last*/, Error& /*error*/) { return true; }

 private:
  std::string_view Whole(std::string_view last) {
    const std::less_equal<> ordered;
    if (parts_.empty() && ordered(input_.data(), last.data()) &&
        ordered(last.data() + last.size(), input_.data() + input_.size())) {
      return last;
    }
    const std::string_view whole = request_->Keep(parts_.append(last));
    parts_.clear();
    return whole;
  }

  bool Add(Value value, Error& error) {
    if (values_->size() >= kMaxJsonValues) {
      error = json::error::array_too_large;
      return false;
    }
    value.name = std::exchange(name_, {});
    value.end = values_->size() + 1;
    values_->push_back(value);
    return true;
  }

  bool Open(Value::Kind kind, Error& error) {
    open_.push_back(values_->size());
    return Add({.kind = kind}, error);
  }

  bool Close() {
    (*values_)[open_.back()].end = values_->size();
    open_.pop_back();
    return true;
  }

  std::string_view input_;
  Request* request_ = nullptr;
  std::vector<Value>* values_ = nullptr;
  std::vector<std::size_t> open_;
  std::string parts_;
  std::string_view name_;
};

json::parse_options ShallowOptions() {
  json::parse_options options;
  options.max_depth = kMaxJsonDepth;
  return options;
}

}  // namespace

absl::StatusOr<std::string_view> PercentDecode(std::string_view text, bool plus_is_space,
                                               Request& request) {
  if (text.find('%') == text.npos && text.find('+') == text.npos) return text;
  const auto encoded = boost::urls::make_pct_string_view(text);
  if (!encoded) {
    return Error(ErrorCode::kInvalid, "{} in the URL is not percent-encoded; write % as %25",
                 Quote(text));
  }
  boost::urls::encoding_opts options;
  options.space_as_plus = plus_is_space;
  return request.Keep(encoded->decode(options));
}

// Boost.URL's own parser refuses characters such as | and [, which browsers send as they are.
absl::Status ReadQuery(std::string_view query, Request& request, std::vector<Value>& values) {
  const std::size_t object = values.size();
  values.push_back({.kind = Value::Kind::kObject});
  while (!query.empty()) {
    const std::string_view pair = query.substr(0, query.find('&'));
    query.remove_prefix(std::min(query.size(), pair.size() + 1));
    if (pair.empty()) continue;
    const std::string_view name = pair.substr(0, pair.find('='));
    Value value{.kind = Value::Kind::kParameter,
                .end = static_cast<std::uint32_t>(values.size() + 1)};
    TALLY_ASSIGN_OR_RETURN(value.name, PercentDecode(name, true, request));
    const std::string_view text = pair.substr(std::min(pair.size(), name.size() + 1));
    TALLY_ASSIGN_OR_RETURN(value.text, PercentDecode(text, true, request));
    values.push_back(value);
  }
  values[object].end = values.size();
  return absl::OkStatus();
}

struct JsonReader::Parser : json::basic_parser<Flattener> {
  using basic_parser::basic_parser;
};

JsonReader::JsonReader() : parser_(std::make_unique<Parser>(ShallowOptions())) {}

JsonReader::~JsonReader() = default;

absl::Status JsonReader::Read(std::string_view json, Request& request, std::vector<Value>& values) {
  parser_->reset();
  parser_->handler().Begin(json, request, values);
  boost::system::error_code error;
  const std::size_t used = parser_->write_some(false, json.data(), json.size(), error);
  if (!error && used < json.size()) error = json::error::extra_data;
  if (!error) return absl::OkStatus();
  if (error == json::error::array_too_large) {
    return Error(ErrorCode::kInvalid, "the body has too many items; send at most {} at a time",
                 kMaxItems);
  }
  if (error == json::error::too_deep) {
    return Error(ErrorCode::kInvalid, "the body's JSON is nested more than {} deep", kMaxJsonDepth);
  }
  return Error(ErrorCode::kInvalid, "the body is not valid JSON in UTF-8: {} at byte {}",
               error.message(), used);
}

}  // namespace tally::http
