// What the calls of transfer/service.h have in common.
#pragma once

#include <boost/json/value.hpp>
#include <initializer_list>
#include <string_view>

#include "core/request.h"
#include "engine/engine.h"

namespace tally::transfer {

// Of the board, or of the server if `board` is empty.
absl::Status RequireAdmin(Engine& engine, const Caller& caller, std::string_view board);

struct Field {
  std::string_view name;
  boost::json::kind kind;
};

// A JSON object that has no other fields than these.
absl::StatusOr<boost::json::value> ParseBody(std::string_view json,
                                             std::initializer_list<Field> fields);

bool IsTrue(const boost::json::value& body, std::string_view name);

}  // namespace tally::transfer
