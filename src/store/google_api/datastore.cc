// Firestore in Datastore mode, over the Datastore v1 REST API.
#include "store/google_api/connect.h"
#include "store/google_api/wire.h"

namespace tally::google {
namespace {

// How often in a row the database may put off keys or send an empty page.
constexpr int kMaxFruitlessReplies = 200;
constexpr std::string_view kKeyProperty = "__key__";

JsonObject PropertyReference(std::string_view flat) {
  std::string dotted(flat);
  std::ranges::replace(dotted, kInside, '.');
  return {{"name", dotted}};
}

JsonObject PropertyFilter(std::string_view flat, std::string_view op, Json value) {
  return {
      {"propertyFilter",
       JsonObject{{"property", PropertyReference(flat)}, {"op", op}, {"value", std::move(value)}}}};
}

JsonObject PropertyOrder(std::string_view flat, bool descending) {
  return {{"property", PropertyReference(flat)},
          {"direction", descending ? "DESCENDING" : "ASCENDING"}};
}

Path DecodeKey(const Json& key) {
  Path path = {.space = std::string(TextAt(Member(key, "partitionId"), "namespaceId"))};
  for (const Json& step : ItemsOf(Member(key, "path"))) {
    const bool numeric = Member(step, "name").is_null();
    path.steps.push_back({std::string(TextAt(step, "kind")),
                          std::string(TextAt(step, numeric ? "id" : "name")), numeric});
  }
  return path;
}

void AppendEntities(std::vector<Document>& documents, const Json& results) {
  for (const Json& result : ItemsOf(results)) {
    const Json& entity = Member(result, "entity");
    documents.push_back({.path = DecodeKey(Member(entity, "key")),
                         .fields = DecodeFields(Mode::kDatastore, Member(entity, "properties")),
                         .updated = DecodeTime(TextAt(result, "updateTime")),
                         .version = std::string(TextAt(result, "version")),
                         .created = DecodeTime(TextAt(result, "createTime"))});
  }
}

absl::Status NoProgress() {
  return Error(ErrorCode::kUnavailable, "Datastore keeps putting off a read; try again later");
}

class Datastore final : public Database {
 public:
  Datastore(const Address& address, RestClient& client)
      : Database(kParallelRequests),
        client_(client),
        address_(address),
        api_{.name = "Datastore",
             .role = "roles/datastore.user",
             .endpoint = FindEndpoint("datastore", "DATASTORE_EMULATOR_HOST"),
             .routing = "project_id=" + address.project +
                        (address.database.empty() ? "" : "&database_id=" + address.database)} {}

 private:
  absl::StatusOr<std::vector<Document>> GetSome(std::span<const Path> paths,
                                                Moment& moment) override {
    std::vector<Document> documents;
    JsonArray keys;
    for (const Path& path : paths) keys.push_back(EncodeKey(path));
    for (int fruitless = 0; fruitless < kMaxFruitlessReplies;) {
      const std::size_t asked = keys.size();
      TALLY_ASSIGN_OR_RETURN(const Json reply, Read("lookup", {{"keys", std::move(keys)}}, moment));
      TALLY_RETURN_IF_ERROR(FixMoment(moment, TextAt(reply, "readTime")));
      AppendEntities(documents, Member(reply, "found"));
      const auto deferred = ItemsOf(Member(reply, "deferred"));
      if (deferred.empty()) return documents;
      fruitless = deferred.size() < asked ? 0 : fruitless + 1;
      keys = JsonArray(deferred.begin(), deferred.end());
    }
    return NoProgress();
  }

  absl::StatusOr<std::vector<Document>> RunOne(const Query& query, Moment& moment) override {
    std::vector<Document> documents;
    for (JsonObject& part : Split(query)) {
      for (int fruitless = 0;;) {
        if (query.limit > 0) part["limit"] = query.limit - documents.size();
        TALLY_ASSIGN_OR_RETURN(
            const Json reply,
            Read("runQuery", {{"partitionId", Partition(query.from.parent)}, {"query", part}},
                 moment));
        const Json& batch = Member(reply, "batch");
        TALLY_RETURN_IF_ERROR(FixMoment(moment, TextAt(batch, "readTime")));
        const std::size_t before = documents.size();
        AppendEntities(documents, Member(batch, "entityResults"));
        if (query.limit > 0 && documents.size() >= query.limit) return documents;
        if (TextAt(batch, "moreResults") != "NOT_FINISHED") break;
        fruitless = documents.size() > before ? 0 : fruitless + 1;
        if (fruitless == kMaxFruitlessReplies) return NoProgress();
        if (!TextAt(batch, "endCursor").empty()) part["startCursor"] = Member(batch, "endCursor");
      }
    }
    return documents;
  }

  absl::StatusOr<Aggregate> CountOne(const Query& query, Moment& moment) override {
    Aggregate all;
    for (JsonObject& part : Split(query)) {
      part.erase("order");
      JsonObject aggregation = {{"nestedQuery", std::move(part)},
                                {"aggregations", EncodeAggregations(nullptr)}};
      TALLY_ASSIGN_OR_RETURN(const Json reply, Read("runAggregationQuery",
                                                    {{"partitionId", Partition(query.from.parent)},
                                                     {"aggregationQuery", std::move(aggregation)}},
                                                    moment));
      const Json& batch = Member(reply, "batch");
      TALLY_RETURN_IF_ERROR(FixMoment(moment, TextAt(batch, "readTime")));
      const auto results = ItemsOf(Member(batch, "aggregationResults"));
      TALLY_ASSIGN_OR_RETURN(
          const Aggregate some,
          DecodeAggregate(Mode::kDatastore,
                          results.empty() ? Json() : Member(results[0], "aggregateProperties")));
      all.count += some.count;
    }
    return all;
  }

  CommitResult Send(std::span<const Write> writes) override {
    JsonArray mutations;
    for (const Write& write : writes) mutations.push_back(Encode(write));
    // Without a transaction, a commit may be applied in part.
    JsonObject body = {{"databaseId", address_.database},
                       {"mode", "TRANSACTIONAL"},
                       {"singleUseTransaction", JsonObject{{"readWrite", JsonObject()}}}};
    body["mutations"] = std::move(mutations);
    return client_.Write(api_, UrlOf("commit"), std::move(body));
  }

  absl::StatusOr<Json> Read(std::string_view method, JsonObject body, const Moment& moment) {
    body["databaseId"] = address_.database;
    if (moment) body["readOptions"] = JsonObject{{"readTime", EncodeTime(*moment)}};
    return client_.Read(api_, UrlOf(method), std::move(body));
  }

  [[nodiscard]] std::string UrlOf(std::string_view method) const {
    return fmt::format("/v1/projects/{}:{}", address_.project, method);
  }

  [[nodiscard]] JsonObject Partition(const Path& path) const {
    JsonObject partition = {{"projectId", address_.project}};
    if (!address_.database.empty()) partition["databaseId"] = address_.database;
    if (!path.space.empty()) partition["namespaceId"] = path.space;
    return partition;
  }

  [[nodiscard]] JsonObject EncodeKey(const Path& path) const {
    JsonArray steps;
    for (const PathStep& step : path.steps) {
      steps.push_back(
          JsonObject{{"kind", step.collection}, {step.numeric ? "id" : "name", step.id}});
    }
    return {{"partitionId", Partition(path)}, {"path", std::move(steps)}};
  }

  [[nodiscard]] JsonObject KeyFilter(std::string_view op, const Path& path) const {
    return PropertyFilter(kKeyProperty, op, JsonObject{{"keyValue", EncodeKey(path)}});
  }

  // Datastore's own cursors cannot be made from a value, so a query that starts among ties becomes
  // two: the rest of the ties, then what follows them. Ties of a descending order ascend by key.
  [[nodiscard]] std::vector<JsonObject> Split(const Query& query) const {
    std::vector<JsonObject> parts;
    const auto add = [&](JsonArray filters, JsonArray order) {
      if (!query.from.parent.steps.empty()) {
        filters.push_back(KeyFilter("HAS_ANCESTOR", query.from.parent));
      }
      JsonObject& part = parts.emplace_back();
      part["kind"] = JsonArray(1, JsonObject{{"name", query.from.name}});
      if (!filters.empty()) part["filter"] = AllOf(std::move(filters));
      if (!order.empty()) part["order"] = std::move(order);
    };

    JsonArray filters;
    for (const Filter& filter : query.filters) {
      filters.push_back(PropertyFilter(filter.field, OperatorName(filter.is),
                                       EncodeValue(Mode::kDatastore, filter.value)));
    }
    if (query.order.empty()) {
      if (query.after) {
        filters.push_back(KeyFilter(
            query.after->inclusive ? "GREATER_THAN_OR_EQUAL" : "GREATER_THAN", query.after->path));
      }
      add(std::move(filters), {});
      return parts;
    }

    JsonArray ties;
    // The emulator's own order of ties is not that of the built-in indexes.
    if (!query.distinct) ties.push_back(PropertyOrder(kKeyProperty, !query.descending));
    if (query.after) {
      Value start = query.after->value;
      start.indexed = true;
      const Json value = EncodeValue(Mode::kDatastore, start);
      if (!query.distinct) {
        JsonArray tied(1, PropertyFilter(query.order, "EQUAL", value));
        tied.push_back(
            KeyFilter(query.descending ? "GREATER_THAN" : "LESS_THAN", query.after->path));
        add(std::move(tied), ties);
      }
      filters.push_back(
          PropertyFilter(query.order, query.descending ? "LESS_THAN" : "GREATER_THAN", value));
    }
    ties.insert(ties.begin(), PropertyOrder(query.order, query.descending));
    add(std::move(filters), std::move(ties));
    return parts;
  }

  [[nodiscard]] JsonObject Encode(const Write& write) const {
    JsonObject mutation;
    if (write.guard == Write::Guard::kVersion) {
      mutation["baseVersion"] = write.version;
      // By default, a conflict is skipped and the rest of the commit applied.
      mutation["conflictResolutionStrategy"] = "FAIL";
    }
    if (write.remove) {
      mutation["delete"] = EncodeKey(write.path);
      return mutation;
    }
    JsonObject entity = {{"key", EncodeKey(write.path)},
                         {"properties", EncodeFields(Mode::kDatastore, write)}};
    if (write.guard == Write::Guard::kMissing) {
      mutation["insert"] = std::move(entity);
    } else {
      mutation[write.guard == Write::Guard::kNone ? "upsert" : "update"] = std::move(entity);
      mutation["propertyMask"] = JsonObject{{"paths", EncodeMask(write)}};
    }
    return mutation;
  }

  RestClient& client_;
  const Address address_;
  const Api api_;
};

}  // namespace

std::unique_ptr<Database> ConnectToDatastore(const Address& address, RestClient& client) {
  return std::make_unique<Datastore>(address, client);
}

}  // namespace tally::google
