#include "store/google_api/wire.h"

#include <absl/strings/escaping.h>
#include <absl/strings/numbers.h>

#include <array>

#include "core/string_map.h"

namespace tally::google {
namespace {

struct Spelling {
  std::string_view bytes;
  std::string_view map;
  std::string_view members;
};

Spelling SpellingOf(Mode mode) {
  return mode == Mode::kFirestore ? Spelling{"bytesValue", "mapValue", "fields"}
                                  : Spelling{"blobValue", "entityValue", "properties"};
}

JsonObject& ObjectAt(JsonObject& object, std::string_view name) {
  return object.emplace(name, JsonObject()).first->value().as_object();
}

// The depth is bounded by that of the JSON.
void DecodeInto(Fields& fields, const std::string& name, const Json& json, const Spelling& spelling,
                bool indexed) {
  Value& value = fields[name];
  value.indexed = indexed && Member(json, "excludeFromIndexes") != Json(true);
  if (absl::SimpleAtoi(AbslView(TextAt(json, "integerValue")), &value.integer)) {
    value.type = Value::Type::kInteger;
  } else if (const Json& text = Member(json, "stringValue"); text.is_string()) {
    value.type = Value::Type::kText;
    value.text = TextOf(text);
  } else if (const Json& bytes = Member(json, spelling.bytes); bytes.is_string()) {
    value.type = Value::Type::kBytes;
    absl::Base64Unescape(AbslView(TextOf(bytes)), &value.text);
  } else if (const Json& map = Member(json, spelling.map); map.is_object()) {
    value.type = Value::Type::kMap;
    if (const JsonObject* members = Member(map, spelling.members).if_object()) {
      for (const auto& [inner, member] : *members) {
        DecodeInto(fields, name + kInside + std::string(inner), member, spelling, value.indexed);
      }
    }
  } else {
    int index = 0;
    for (const Json& item : ItemsOf(Member(Member(json, "arrayValue"), "values"))) {
      DecodeInto(fields, name + kInside + std::to_string(index++), item, spelling, value.indexed);
    }
  }
}

}  // namespace

Json EncodeValue(Mode mode, const Value& value) {
  JsonObject json;
  if (value.type == Value::Type::kInteger) {
    json["integerValue"] = std::to_string(value.integer);
  } else if (value.type == Value::Type::kBytes) {
    json[SpellingOf(mode).bytes] = absl::Base64Escape(value.text);
  } else {
    json["stringValue"] = value.text;
  }
  if (mode == Mode::kDatastore && !value.indexed) json["excludeFromIndexes"] = true;
  return json;
}

JsonObject EncodeFields(Mode mode, const Write& write) {
  const Spelling spelling = SpellingOf(mode);
  JsonObject fields;
  for (const auto& [flat, value] : write.fields) {
    if (!value) continue;
    JsonObject* level = &fields;
    std::string_view name = flat;
    for (std::size_t end = name.find(kInside); end != std::string_view::npos;
         end = name.find(kInside)) {
      level = &ObjectAt(ObjectAt(ObjectAt(*level, name.substr(0, end)), spelling.map),
                        spelling.members);
      name.remove_prefix(end + 1);
    }
    (*level)[name] = EncodeValue(mode, *value);
  }
  return fields;
}

JsonArray EncodeMask(const Write& write) {
  JsonArray paths;
  for (const auto& [name, value] : write.fields) paths.emplace_back(MaskPath(name));
  return paths;
}

Fields DecodeFields(Mode mode, const Json& fields) {
  Fields flat;
  if (!fields.is_object()) return flat;
  for (const auto& [name, value] : fields.get_object()) {
    DecodeInto(flat, std::string(name), value, SpellingOf(mode), true);
  }
  return flat;
}

Json AllOf(JsonArray filters) {
  if (filters.size() == 1) return std::move(filters[0]);
  return JsonObject{
      {"compositeFilter", JsonObject{{"op", "AND"}, {"filters", std::move(filters)}}}};
}

std::string_view OperatorName(Filter::Is is) {
  constexpr auto kNames = std::to_array<std::string_view>(
      {"EQUAL", "LESS_THAN", "LESS_THAN_OR_EQUAL", "GREATER_THAN", "GREATER_THAN_OR_EQUAL"});
  return kNames.at(static_cast<std::size_t>(is));
}

JsonArray EncodeAggregations(Json sum) {
  JsonArray aggregations;
  aggregations.push_back(JsonObject{{"alias", "n"}, {"count", JsonObject()}});
  if (!sum.is_null()) aggregations.push_back(JsonObject{{"alias", "s"}, {"sum", std::move(sum)}});
  return aggregations;
}

absl::StatusOr<Aggregate> DecodeAggregate(Mode mode, const Json& fields) {
  const Document result = {.fields = DecodeFields(mode, fields)};
  if (!result.Integer("n")) return Error(ErrorCode::kUnavailable, "the database sent no count");
  return Aggregate{.count = *result.Integer("n"), .sum = result.Integer("s")};
}

std::string EncodeTime(absl::Time time) {
  return absl::FormatTime("%Y-%m-%dT%H:%M:%E6SZ", time, absl::UTCTimeZone());
}

absl::Time DecodeTime(std::string_view text) {
  absl::Time time = absl::UnixEpoch();
  absl::ParseTime(absl::RFC3339_full, AbslView(text), &time, nullptr);
  return time;
}

absl::Status FixMoment(Moment& moment, std::string_view read_time) {
  if (moment) return absl::OkStatus();
  if (read_time.empty()) {
    return Error(ErrorCode::kUnavailable,
                 "the database did not say when it read; if it is the legacy Datastore emulator, "
                 "use the Firestore emulator with --database-mode=datastore-mode");
  }
  moment = DecodeTime(read_time);
  return absl::OkStatus();
}

}  // namespace tally::google
