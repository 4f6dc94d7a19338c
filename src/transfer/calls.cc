#include "transfer/calls.h"

#include <algorithm>
#include <boost/json/monotonic_resource.hpp>

#include "core/key.h"
#include "fetch/json_fields.h"

namespace tally::transfer {

absl::Status RequireAdmin(Engine& engine, const Caller& caller, std::string_view board) {
  Request request;
  request.caller = caller;
  request.operations.push_back({board, Authorize{Right::kAdmin}});
  engine.Run(request);
  return request.results[0].status;
}

absl::StatusOr<boost::json::value> ParseBody(std::string_view json,
                                             std::initializer_list<Field> fields) {
  boost::system::error_code error;
  boost::json::value body = boost::json::parse(
      json, error, boost::json::make_shared_resource<boost::json::monotonic_resource>());
  if (error) return Error(ErrorCode::kInvalid, "the body is not valid JSON: {}", error.message());
  if (!body.is_object()) return Error(ErrorCode::kInvalid, "the body must be a JSON object");
  for (const auto& member : body.get_object()) {
    const std::string_view name = member.key();
    const auto* field = std::ranges::find(fields, name, &Field::name);
    if (field == fields.end()) return Error(ErrorCode::kInvalid, "unknown field {}", Quote(name));
    if (member.value().kind() != field->kind) {
      return Error(ErrorCode::kInvalid, "{} must be of type {}", name,
                   std::string_view(to_string(field->kind)));
    }
  }
  return body;
}

bool IsTrue(const boost::json::value& body, std::string_view name) {
  const bool* value = Member(body, name).if_bool();
  return value != nullptr && *value;
}

}  // namespace tally::transfer
