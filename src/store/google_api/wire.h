// The JSON forms that Firestore and Datastore share but for a few names.
#pragma once

#include <boost/json/value.hpp>
#include <string>
#include <string_view>

#include "fetch/json_fields.h"
#include "store/google_api/address.h"
#include "store/google_api/database.h"

namespace tally::google {

using Json = boost::json::value;
using JsonArray = boost::json::array;
using JsonObject = boost::json::object;

Json EncodeValue(Mode mode, const Value& value);
// The fields that a write sets, and the paths of all that it touches.
JsonObject EncodeFields(Mode mode, const Write& write);
JsonArray EncodeMask(const Write& write);
Fields DecodeFields(Mode mode, const Json& fields);

// The filter that holds when all of these do. There must be at least one.
Json AllOf(JsonArray filters);
std::string_view OperatorName(Filter::Is is);

// The aggregations of a query, and their results.
JsonArray EncodeAggregations(Json sum);
absl::StatusOr<Aggregate> DecodeAggregate(Mode mode, const Json& fields);

std::string EncodeTime(absl::Time time);
absl::Time DecodeTime(std::string_view text);
// Gives a moment that is still unset the time that a reply was read at.
absl::Status FixMoment(Moment& moment, std::string_view read_time);

}  // namespace tally::google
