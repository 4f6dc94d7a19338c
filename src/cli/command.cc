#include "cli/command.h"

#include <absl/strings/ascii.h>
#include <absl/strings/cord.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

namespace tally::cli {
namespace {

constexpr const char* kWrongCallPayload = "tally/wrong-call";

// `source` is the flag or variable that gave the value.
absl::Status CheckValue(const Parameter& parameter, std::string_view source,
                        const std::string& value) {
  const auto& choices = parameter.choices;
  if (!choices.empty() && std::ranges::find(choices, value) == choices.end()) {
    return WrongCall(
        fmt::format("{} must be one of {}, not \"{}\"", source, fmt::join(choices, ", "), value));
  }
  if (parameter.kind != Parameter::Kind::kInteger) return absl::OkStatus();
  std::int64_t number = 0;
  if (!absl::SimpleAtoi(value, &number)) {
    return WrongCall(
        fmt::format("{} must be a whole number that fits 64 bits, not \"{}\"", source, value));
  }
  if (number < parameter.min || number > parameter.max) {
    return WrongCall(fmt::format("{} must be from {} to {}, not {}", source, parameter.min,
                                 parameter.max, number));
  }
  return absl::OkStatus();
}

}  // namespace

std::string Parameter::Variable() const {
  std::string variable = absl::AsciiStrToUpper(fmt::format("TALLY_{}", name.substr(2)));
  std::ranges::replace(variable, '-', '_');
  return variable;
}

std::string Parameter::Description() const {
  std::string text(help);
  if (!choices.empty()) text += fmt::format(": {}", fmt::join(choices, ", "));
  if (!fallback.empty()) text += fmt::format(" (default: {})", fallback);
  if (repeated && is_flag()) text += " (repeatable)";
  return text;
}

absl::Status Arguments::Bind(const Parameter& parameter, std::vector<std::string> given) {
  std::string source(parameter.name);
  if (given.empty() && parameter.is_flag()) {
    source = parameter.Variable();
    if (const std::string value = Variable(source); parameter.repeated) {
      given = absl::StrSplit(value, absl::ByAnyChar(", "), absl::SkipEmpty());
    } else if (!value.empty()) {
      given = {value};
    }
  }
  if (given.empty() && !parameter.fallback.empty()) given = {parameter.fallback};
  if (given.empty()) return absl::OkStatus();

  for (const std::string& value : given) {
    TALLY_RETURN_IF_ERROR(CheckValue(parameter, source, value));
  }
  if (parameter.kind == Parameter::Kind::kSwitch) {
    bool on = false;
    if (!absl::SimpleAtob(given.back(), &on)) {
      return WrongCall(fmt::format("{} must be true or false, not \"{}\"", source, given.back()));
    }
    if (!on) return absl::OkStatus();
  }
  values_[parameter.name] = {parameter.kind, std::move(given)};
  return absl::OkStatus();
}

std::string Arguments::Text(std::string_view name) const {
  return Has(name) ? values_.at(name).texts.back() : std::string();
}

std::optional<std::int64_t> Arguments::Integer(std::string_view name) const {
  std::int64_t number = 0;
  if (!absl::SimpleAtoi(Text(name), &number)) return std::nullopt;
  return number;
}

std::vector<std::string> Arguments::List(std::string_view name) const {
  return Has(name) ? values_.at(name).texts : std::vector<std::string>();
}

absl::Status WrongCall(std::string_view message) {
  absl::Status status = MakeError(ErrorCode::kInvalid, message);
  status.SetPayload(kWrongCallPayload, absl::Cord());
  return status;
}

bool IsWrongCall(const absl::Status& status) {
  return status.GetPayload(kWrongCallPayload).has_value();
}

std::string Variable(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return value == nullptr ? "" : value;
}

}  // namespace tally::cli
