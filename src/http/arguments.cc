#include "http/arguments.h"

#include "core/key.h"
#include "core/text.h"

namespace tally::http {
namespace {

using Kind = Value::Kind;

// Some editors and shells on Windows put it before every text.
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

}  // namespace

const Value* Fields::Take(std::string_view name) {
  std::vector<Value>& values = arguments_->values_;
  const Value* found = nullptr;
  for (std::size_t i = object_ + 1; i < values[object_].end; i = values[i].end) {
    if (values[i].name != name) continue;
    if (found != nullptr) Reject(name, "is given more than once");
    values[i].taken = true;
    found = &values[i];
  }
  return found;
}

void Fields::Reject(std::string_view name, std::string_view problem) {
  if (!arguments_->ok()) return;
  arguments_->Fail(
      Error(ErrorCode::kInvalid, "{} {}", arguments_->Describe(object_, name), problem));
}

std::string_view Fields::Text(std::string_view name) {
  const OptionalText text = TextIfAny(name);
  if (!text) Reject(name, "is required");
  return text.value_or("");
}

bool Fields::Flag(std::string_view name) {
  const std::optional<bool> flag = FlagIfAny(name);
  if (!flag) Reject(name, "is required: true or false");
  return flag.value_or(false);
}

OptionalText Fields::TextIfAny(std::string_view name) {
  const Value* value = Take(name);
  if (value == nullptr || value->kind == Kind::kNull) return std::nullopt;
  if (value->kind != Kind::kText && value->kind != Kind::kParameter) {
    Reject(name, "must be a string");
  }
  return value->text;
}

std::optional<std::int64_t> Fields::IntegerIfAny(std::string_view name) {
  const Value* value = Take(name);
  if (value == nullptr) return std::nullopt;
  if (value->kind == Kind::kInteger) return value->number;
  if (value->kind == Kind::kParameter) {
    if (const std::optional<std::int64_t> number = FromDigits(value->text)) return number;
  }
  if (value->kind == Kind::kHugeNumber) {
    Reject(name, "is out of range: it must fit a signed 64-bit integer");
  } else if (value->kind == Kind::kFraction) {
    Reject(name, "must be an integer, without a fraction or an exponent");
  } else {
    Reject(name,
           value->kind == Kind::kText ? "must be an integer, not a string" : "must be an integer");
  }
  return std::nullopt;
}

std::optional<bool> Fields::FlagIfAny(std::string_view name) {
  const Value* value = Take(name);
  if (value == nullptr) return std::nullopt;
  if (value->kind == Kind::kFlag) return value->number != 0;
  if (value->kind != Kind::kParameter || (value->text != "true" && value->text != "false")) {
    Reject(name, "must be true or false");
  }
  return value->text == "true";
}

std::optional<std::size_t> Fields::SizeIfAny(std::string_view name) {
  const std::optional<std::int64_t> number = IntegerIfAny(name);
  if (number.value_or(0) < 0) Reject(name, "must not be negative");
  return number;
}

bool Fields::IsNull(std::string_view name) {
  const Value* value = Take(name);
  return value != nullptr && value->kind == Kind::kNull;
}

std::vector<std::string_view> Fields::Texts(std::string_view name) {
  std::vector<Value>& values = arguments_->values_;
  std::vector<std::string_view> texts;
  for (std::size_t i = object_ + 1; i < values[object_].end; i = values[i].end) {
    if (values[i].name != name) continue;
    values[i].taken = true;
    texts.push_back(values[i].text);
  }
  return texts;
}

std::vector<Fields> Fields::Objects(std::string_view name) {
  const std::vector<Value>& values = arguments_->values_;
  const Value* array = Take(name);
  if (array == nullptr || array->kind != Kind::kArray) {
    Reject(name, array == nullptr ? "is required" : "must be an array");
    return {};
  }
  std::vector<Fields> objects;
  for (std::size_t i = array - values.data() + 1; i < array->end; i = values[i].end) {
    if (values[i].kind != Kind::kObject) {
      Reject(fmt::format("{}[{}]", name, objects.size()), "must be an object");
      break;
    }
    objects.push_back(arguments_->Open(i));
  }
  return objects;
}

void Arguments::Begin(std::string_view query, std::string_view body, Request& request) {
  body_ = body.starts_with(kByteOrderMark) ? body.substr(kByteOrderMark.size()) : body;
  request_ = &request;
  values_.clear();
  opened_.assign({0});
  error_ = ReadQuery(query, request, values_);
  if (!error_.ok()) values_.assign({{.kind = Kind::kObject, .end = 1}});
}

Fields Arguments::Body() {
  const std::size_t object = values_.size();
  RawBody();
  return Open(object);
}

Fields Arguments::Open(std::size_t object) {
  opened_.push_back(object);
  return {*this, object};
}

std::string_view Arguments::RawBody() {
  const std::size_t object = values_.size();
  absl::Status status = body_.empty()
                            ? Error(ErrorCode::kInvalid, "the body is empty; send a JSON object")
                            : json_.Read(body_, *request_, values_);
  if (status.ok() && values_[object].kind != Kind::kObject) {
    status = Error(ErrorCode::kInvalid, "the body must be a JSON object");
  }
  if (!status.ok()) {
    Fail(std::move(status));
    values_.resize(object);
    values_.push_back({.kind = Kind::kObject, .end = static_cast<std::uint32_t>(object + 1)});
  }
  return body_;
}

absl::Status Arguments::Finish() {
  for (const std::size_t object : opened_) {
    for (std::size_t i = object + 1; i < values_[object].end; i = values_[i].end) {
      if (values_[i].taken) continue;
      return Error(ErrorCode::kInvalid, "{} is unknown; /openapi.json lists what this call takes",
                   Describe(object, values_[i].name));
    }
  }
  return error_;
}

std::string Arguments::Describe(std::size_t object, std::string_view name) const {
  if (object == 0) return fmt::format("the parameter {}", Quote(name));
  // Routes open only the body and the objects of its arrays.
  const std::size_t body = values_[0].end;
  for (std::size_t array = body + 1; array < object; array = values_[array].end) {
    if (values_[array].end <= object) continue;
    std::size_t index = 0;
    for (std::size_t i = array + 1; i < object; i = values_[i].end) ++index;
    return fmt::format("the field {} of {}[{}]", Quote(name), values_[array].name, index);
  }
  return fmt::format("the field {}", Quote(name));
}

}  // namespace tally::http
