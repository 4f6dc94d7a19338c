// SQL with its parameters and the reader of its rows, in PostgreSQL's binary formats. Values only
// ever travel as parameters, so no text of a user's becomes SQL.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

struct pg_result;

namespace tally::postgres {

enum class Type : std::uint8_t { kBigint, kText, kBytes, kRowAddress };

class Parameter {
 public:
  Parameter(std::int64_t number);  // NOLINT(google-explicit-constructor)
  Parameter(std::string text);     // NOLINT(google-explicit-constructor)

  [[nodiscard]] unsigned oid() const { return oid_; }
  [[nodiscard]] const std::string& bytes() const { return bytes_; }

 private:
  friend class Array;
  Parameter(unsigned oid, std::string bytes) : oid_(oid), bytes_(std::move(bytes)) {}

  unsigned oid_;
  std::string bytes_;
};

// One column of many rows, for unnest().
class Array {
 public:
  explicit Array(Type type);

  void Add(std::int64_t number);     // To kBigint or kRowAddress.
  void Add(std::string_view bytes);  // To kText or kBytes.

  [[nodiscard]] std::int64_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  // Leaves the array unusable.
  Parameter Take();

 private:
  Type type_;
  std::int64_t size_ = 0;
  std::string bytes_;
};

// Takes each array without copying it, which a braced list cannot.
template <typename... Arrays>
std::vector<Parameter> Parameters(Arrays&... arrays) {
  std::vector<Parameter> parameters;
  (parameters.push_back(arrays.Take()), ...);
  return parameters;
}

// Valid during the call that it is passed to. NULL reads as 0 or empty.
class Row {
 public:
  Row(const pg_result* result, int index) : result_(result), index_(index) {}

  // A bigint, a boolean, a row's address, or a narrower integer that is not negative.
  [[nodiscard]] std::int64_t Number(int column) const;
  [[nodiscard]] std::string_view Text(int column) const;

 private:
  const pg_result* result_;
  int index_;
};

struct Statement {
  const char* sql = nullptr;  // A literal: its address identifies the prepared statement.
  std::vector<Parameter> parameters;
  std::function<void(const Row&)> on_row;
};

// Statements that share one round trip.
using Script = std::vector<Statement>;

}  // namespace tally::postgres
