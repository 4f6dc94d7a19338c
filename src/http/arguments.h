// Strict, typed access to a request's parameters and body. A getter that meets a mistake gives a
// default and notes it, so a route reads straight through and Finish() reports the first.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/error.h"
#include "core/request.h"
#include "http/values.h"

namespace tally::http {

class Arguments;

// The query's parameters, or the fields of one JSON object.
class Fields {
 public:
  // Required. Check Arguments::ok() before relying on one.
  std::string_view Text(std::string_view name);
  bool Flag(std::string_view name);

  // Null counts as left out for a text alone: JavaScript sends NaN as null.
  OptionalText TextIfAny(std::string_view name);
  std::optional<std::int64_t> IntegerIfAny(std::string_view name);
  std::optional<bool> FlagIfAny(std::string_view name);
  std::optional<std::size_t> SizeIfAny(std::string_view name);

  bool IsNull(std::string_view name);

  // Every value of a parameter that may be repeated.
  std::vector<std::string_view> Texts(std::string_view name);
  // The objects of a required array.
  std::vector<Fields> Objects(std::string_view name);

  // Notes a mistake, as in Reject("limit", "must be even").
  void Reject(std::string_view name, std::string_view problem);

 private:
  friend class Arguments;
  Fields(Arguments& arguments, std::size_t object) : arguments_(&arguments), object_(object) {}

  const Value* Take(std::string_view name);

  Arguments* arguments_;
  std::size_t object_;
};

// Serves one request after another.
class Arguments {
 public:
  // The texts that getters give live as long as these three.
  void Begin(std::string_view query, std::string_view body, Request& request);

  Fields Query() { return {*this, 0}; }
  // The body, which must be a JSON object. Call it or RawBody at most once.
  Fields Body();
  // For a body that the rules take apart themselves: checks no more than its syntax and nesting.
  std::string_view RawBody();

  void Fail(absl::Status error) { error_.Update(std::move(error)); }
  template <typename T>
  T Check(absl::StatusOr<T> value) {
    Fail(value.status());
    return value.ok() ? *std::move(value) : T();
  }
  [[nodiscard]] bool ok() const { return error_.ok(); }

  // A name that nobody asked for comes first: it is the likely cause of a missing one.
  absl::Status Finish();

 private:
  friend class Fields;

  Fields Open(std::size_t object);
  // Such as `the field "by" of increments[2]`.
  [[nodiscard]] std::string Describe(std::size_t object, std::string_view name) const;

  JsonReader json_;
  std::string_view body_;
  Request* request_ = nullptr;
  std::vector<Value> values_;
  std::vector<std::size_t> opened_;
  absl::Status error_;
};

}  // namespace tally::http
