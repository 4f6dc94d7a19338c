// Documents, queries and writes in terms that hold for both Firestore and Datastore mode.
#pragma once

#include <absl/time/time.h>

#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tally::google {

struct PathStep {
  std::string collection;  // Datastore: the kind.
  std::string id;
  bool numeric = false;  // Datastore only: the id is a number, not a name.

  auto operator<=>(const PathStep&) const = default;
};

struct Path {
  std::string space;  // Datastore's namespace.
  std::vector<PathStep> steps;

  [[nodiscard]] Path Child(std::string collection, std::string id) const;
  [[nodiscard]] Path Parent() const;
  [[nodiscard]] std::string ToString() const;
  auto operator<=>(const Path&) const = default;
};

struct Collection {
  Path parent;
  std::string name;
  // Those of this name at any depth under the parent. Datastore knows no other kind of query.
  bool group = false;

  [[nodiscard]] Path At(std::string id) const { return parent.Child(name, std::move(id)); }
};

struct Value {
  enum class Type : std::uint8_t { kOther, kInteger, kText, kBytes, kMap };

  static Value Integer(std::int64_t integer) { return {Type::kInteger, integer}; }
  static Value Text(std::string text) { return {Type::kText, 0, std::move(text)}; }
  static Value Bytes(std::string bytes) { return {Type::kBytes, 0, std::move(bytes), false}; }
  [[nodiscard]] Value Unindexed() && { return {type, integer, std::move(text), false}; }

  Type type = Type::kOther;
  std::int64_t integer = 0;
  std::string text;
  bool indexed = true;  // Firestore decides this for itself.

  bool operator==(const Value&) const = default;
};

// Fields are flat. What lies inside a map or an array is named by the outer name, this character,
// and the inner name or index.
inline constexpr char kInside = '\x1f';
using Fields = std::map<std::string, Value, std::less<>>;

// The flat name of a field that a user wrote with dots, such as stats.likes.
std::string FlatName(std::string_view dotted);
// The same as both APIs spell it in a mask, with backticks where they are needed.
std::string MaskPath(std::string_view flat);

struct Document {
  Path path;
  Fields fields;
  // When it last changed. A write that changes nothing leaves both as they are.
  absl::Time updated;
  std::string version;
  absl::Time created;

  [[nodiscard]] const Value* Find(std::string_view name) const;
  // Nothing or empty, if the field is missing or of another type.
  [[nodiscard]] std::optional<std::int64_t> Integer(std::string_view name) const;
  [[nodiscard]] std::string_view Text(std::string_view name) const;
};

// Changes the fields that it names and no others, or removes the document.
struct Write {
  enum class Guard : std::uint8_t { kNone, kExists, kMissing, kVersion };

  Path path;
  Guard guard = Guard::kNone;
  std::string version;
  std::map<std::string, std::optional<Value>> fields;  // Nothing: erase the field.
  bool remove = false;
};

struct Filter {
  enum class Is : std::uint8_t { kEqual, kLess, kAtMost, kGreater, kAtLeast };

  std::string field;
  Is is = Is::kEqual;
  Value value;
};

// A place in a query's order, whether or not a document is there.
struct Cursor {
  Value value;
  Path path;
  bool inclusive = false;  // Only in the order of paths.
};

struct Query {
  Collection from;
  std::vector<Filter> filters;
  // A field, or empty for ascending paths. Ties have a fixed order of the database's choosing,
  // which turns round with `descending`.
  std::string order;
  bool descending = false;
  bool distinct = false;  // There are no ties, so a cursor needs no path.
  std::optional<Cursor> after;
  std::size_t limit = 0;  // 0: none.
  // The one field that matters: the rest need not be sent, and an aggregation sums it.
  std::string field;
};

struct Aggregate {
  std::int64_t count = 0;
  std::optional<std::int64_t> sum;  // Nothing, if not asked for or not an exact integer.
};

}  // namespace tally::google
