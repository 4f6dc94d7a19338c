// A command as plain data. Parsing, help, variables, the manual and completion all read this.
#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.h"

namespace tally::cli {

struct Parameter {
  enum class Kind : std::uint8_t { kText, kPath, kInteger, kSwitch };

  std::string_view name;   // "--limit" for a flag, "BOARD" for a positional one.
  std::string_view value;  // What help calls a flag's value, such as "N".
  std::string_view help;
  Kind kind = Kind::kText;
  std::string fallback;  // The value if none is given.
  std::vector<std::string_view> choices;
  std::int64_t min = std::numeric_limits<std::int64_t>::min();
  std::int64_t max = std::numeric_limits<std::int64_t>::max();
  bool optional = false;  // Of a positional one; flags always are.
  bool repeated = false;

  [[nodiscard]] bool is_flag() const { return name.starts_with("--"); }
  // The variable that stands in for a flag: TALLY_REDIS_LISTEN for --redis-listen.
  [[nodiscard]] std::string Variable() const;
  // The help, with the choices and the default.
  [[nodiscard]] std::string Description() const;
};

// The checked values of one call, by Parameter::name.
class Arguments {
 public:
  // Takes what the command line gave, else the flag's variable, else its fallback.
  absl::Status Bind(const Parameter& parameter, std::vector<std::string> given);

  // For a switch, whether it is on.
  [[nodiscard]] bool Has(std::string_view name) const { return values_.contains(name); }
  [[nodiscard]] std::string Text(std::string_view name) const;  // Empty if absent.
  [[nodiscard]] std::optional<std::int64_t> Integer(std::string_view name) const;
  [[nodiscard]] std::vector<std::string> List(std::string_view name) const;
  // Of one that is present.
  [[nodiscard]] Parameter::Kind KindOf(std::string_view name) const {
    return values_.at(name).kind;
  }

 private:
  struct Value {
    Parameter::Kind kind = Parameter::Kind::kText;
    std::vector<std::string> texts;
  };

  std::map<std::string_view, Value> values_;
};

struct Command {
  std::string_view name;
  std::string_view summary;
  std::string_view details;
  std::vector<Parameter> parameters;
  std::vector<std::string_view> examples;
  absl::Status (*run)(const Arguments&) = nullptr;
};

// A failure that is the caller's mistake, and so gives exit status 2 instead of 1.
absl::Status WrongCall(std::string_view message);
bool IsWrongCall(const absl::Status& status);

// The value of an environment variable; empty if it is not set.
std::string Variable(const std::string& name);

}  // namespace tally::cli
