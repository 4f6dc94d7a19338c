// Firestore in native mode, over its v1 REST API.
#include <absl/strings/str_split.h>

#include <boost/url/encode.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>

#include "core/string_map.h"
#include "store/google_api/connect.h"
#include "store/google_api/wire.h"

namespace tally::google {
namespace {

JsonObject FieldReference(std::string_view flat) { return {{"fieldPath", MaskPath(flat)}}; }

class Firestore final : public Database {
 public:
  Firestore(const Address& address, RestClient& client)
      : Database(kParallelRequests),
        client_(client),
        root_(fmt::format("projects/{}/databases/{}/documents", address.project,
                          address.database.empty() ? "(default)" : address.database)),
        api_{.name = "Firestore",
             .role = "roles/datastore.user",
             .endpoint = FindEndpoint("firestore", "FIRESTORE_EMULATOR_HOST"),
             .routing = fmt::format("project_id={}&database_id={}", address.project,
                                    address.database.empty() ? "(default)" : address.database)} {}

 private:
  absl::StatusOr<std::vector<Document>> GetSome(std::span<const Path> paths,
                                                Moment& moment) override {
    JsonArray names;
    for (const Path& path : paths) names.emplace_back(NameOf(path));
    TALLY_ASSIGN_OR_RETURN(const Json reply,
                           Read({}, "batchGet", {{"documents", std::move(names)}}, moment));
    std::vector<Document> documents = DocumentsIn(reply, "found");
    const auto missing = std::ranges::count_if(
        ItemsOf(reply), [](const Json& item) { return Member(item, "missing").is_string(); });
    if (documents.size() + missing != paths.size()) {
      return Error(ErrorCode::kUnavailable, "Firestore left documents out of its reply");
    }
    return documents;
  }

  absl::StatusOr<std::vector<Document>> RunOne(const Query& query, Moment& moment) override {
    if (IsUnroutable(query)) return ListByRange(query.from, moment);
    JsonObject structured = Encode(query);
    if (query.limit > 0) structured["limit"] = query.limit;
    if (!query.field.empty()) {
      structured["select"] = JsonObject{{"fields", JsonArray(1, FieldReference(query.field))}};
    }
    TALLY_ASSIGN_OR_RETURN(
        const Json reply,
        Read(query.from.parent, "runQuery", {{"structuredQuery", std::move(structured)}}, moment));
    return DocumentsIn(reply, "document");
  }

  absl::StatusOr<Aggregate> CountOne(const Query& query, Moment& moment) override {
    // Leaves the sum to a caller who lists the documents.
    if (IsUnroutable(query)) {
      TALLY_ASSIGN_OR_RETURN(const auto documents, ListByRange(query.from, moment));
      return Aggregate{.count = std::ssize(documents)};
    }
    Json sum;
    if (!query.field.empty()) sum = JsonObject{{"field", FieldReference(query.field)}};
    JsonObject aggregation = {{"structuredQuery", Encode(query)},
                              {"aggregations", EncodeAggregations(std::move(sum))}};
    TALLY_ASSIGN_OR_RETURN(const Json reply,
                           Read(query.from.parent, "runAggregationQuery",
                                {{"structuredAggregationQuery", std::move(aggregation)}}, moment));
    Json fields;
    for (const Json& item : ItemsOf(reply)) {
      if (const Json& result = Member(item, "result"); result.is_object()) {
        fields = Member(result, "aggregateFields");
      }
    }
    return DecodeAggregate(Mode::kFirestore, fields);
  }

  CommitResult Send(std::span<const Write> writes) override {
    JsonArray encoded;
    for (const Write& write : writes) encoded.push_back(Encode(write));
    JsonObject body;
    body["writes"] = std::move(encoded);
    return client_.Write(api_, UrlOf({}, "commit"), std::move(body));
  }

  // The emulator cannot route a URL with a ':' in a document's id, and keys often hold one.
  [[nodiscard]] bool IsUnroutable(const Query& query) const {
    return api_.endpoint.emulated && query.order.empty() && query.limit == 0 &&
           query.from.parent.ToString().find(':') != std::string::npos;
  }

  absl::StatusOr<std::vector<Document>> ListByRange(const Collection& from, Moment& moment) {
    JsonObject range =
        Encode(Query{.from = {{}, from.name, true}, .after = Cursor{.path = from.parent}});
    const JsonObject end = {{"referenceValue", NameOf(from.parent.Child(from.name + "\x01", "a"))}};
    range["endAt"] = JsonObject{{"values", JsonArray(1, end)}};
    TALLY_ASSIGN_OR_RETURN(const Json reply,
                           Read({}, "runQuery", {{"structuredQuery", std::move(range)}}, moment));
    return DocumentsIn(reply, "document");
  }

  absl::StatusOr<Json> Read(const Path& parent, std::string_view method, JsonObject body,
                            Moment& moment) {
    if (moment) body["readTime"] = EncodeTime(*moment);
    TALLY_ASSIGN_OR_RETURN(Json reply, client_.Read(api_, UrlOf(parent, method), std::move(body)));
    // The time may rise along a stream, and then the last one holds for all of it.
    std::string_view read_time;
    for (const Json& item : ItemsOf(reply)) {
      if (!TextAt(item, "readTime").empty()) read_time = TextAt(item, "readTime");
    }
    TALLY_RETURN_IF_ERROR(FixMoment(moment, read_time));
    return reply;
  }

  [[nodiscard]] std::string NameOf(const Path& path) const { return root_ + "/" + path.ToString(); }

  [[nodiscard]] std::string UrlOf(const Path& parent, std::string_view method) const {
    std::string url = "/v1/" + root_;
    for (const PathStep& step : parent.steps) {
      url +=
          fmt::format("/{}/{}", boost::urls::encode(step.collection, boost::urls::unreserved_chars),
                      boost::urls::encode(step.id, boost::urls::unreserved_chars));
    }
    return fmt::format("{}:{}", url, method);
  }

  static std::vector<Document> DocumentsIn(const Json& reply, std::string_view member) {
    constexpr std::size_t kRootSegments = 5;
    std::vector<Document> documents;
    for (const Json& item : ItemsOf(reply)) {
      const Json& json = Member(item, member);
      if (!json.is_object()) continue;
      Document& document = documents.emplace_back();
      std::vector<std::string> segments = absl::StrSplit(AbslView(TextAt(json, "name")), '/');
      for (std::size_t i = kRootSegments; i + 1 < segments.size(); i += 2) {
        document.path.steps.push_back({std::move(segments[i]), std::move(segments[i + 1])});
      }
      document.fields = DecodeFields(Mode::kFirestore, Member(json, "fields"));
      document.version = TextAt(json, "updateTime");
      document.updated = DecodeTime(document.version);
      document.created = DecodeTime(TextAt(json, "createTime"));
    }
    return documents;
  }

  [[nodiscard]] JsonObject Encode(const Query& query) const {
    JsonObject json;
    json["from"] = JsonArray(
        1, JsonObject{{"collectionId", query.from.name}, {"allDescendants", query.from.group}});
    JsonArray filters;
    for (const Filter& filter : query.filters) {
      filters.push_back(JsonObject{
          {"fieldFilter", JsonObject{{"field", FieldReference(filter.field)},
                                     {"op", OperatorName(filter.is)},
                                     {"value", EncodeValue(Mode::kFirestore, filter.value)}}}});
    }
    if (!filters.empty()) json["where"] = AllOf(std::move(filters));

    JsonArray order;
    JsonArray place;
    const std::string_view direction = query.descending ? "DESCENDING" : "ASCENDING";
    if (!query.order.empty()) {
      order.push_back(JsonObject{{"field", FieldReference(query.order)}, {"direction", direction}});
      if (query.after) place.push_back(EncodeValue(Mode::kFirestore, query.after->value));
    }
    if (query.after && !query.distinct) {
      order.push_back(JsonObject{{"field", FieldReference("__name__")}, {"direction", direction}});
      place.push_back(JsonObject{{"referenceValue", NameOf(query.after->path)}});
    }
    if (!order.empty()) json["orderBy"] = std::move(order);
    if (query.after) {
      json["startAt"] =
          JsonObject{{"values", std::move(place)}, {"before", query.after->inclusive}};
    }
    return json;
  }

  [[nodiscard]] JsonObject Encode(const Write& write) const {
    JsonObject json;
    if (write.remove) {
      json["delete"] = NameOf(write.path);
    } else {
      json["update"] = JsonObject{{"name", NameOf(write.path)},
                                  {"fields", EncodeFields(Mode::kFirestore, write)}};
      json["updateMask"] = JsonObject{{"fieldPaths", EncodeMask(write)}};
    }
    if (write.guard == Write::Guard::kVersion) {
      json["currentDocument"] = JsonObject{{"updateTime", write.version}};
    } else if (write.guard != Write::Guard::kNone) {
      json["currentDocument"] = JsonObject{{"exists", write.guard == Write::Guard::kExists}};
    }
    return json;
  }

  RestClient& client_;
  const std::string root_;
  const Api api_;
};

}  // namespace

std::unique_ptr<Database> ConnectToFirestore(const Address& address, RestClient& client) {
  return std::make_unique<Firestore>(address, client);
}

}  // namespace tally::google
