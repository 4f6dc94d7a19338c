// Reads the layouts that other tools leave in Firestore and Datastore.
#include <absl/strings/str_replace.h>

#include <algorithm>
#include <array>

#include "core/key.h"
#include "store/google/census.h"
#include "store/google/commands.h"
#include "store/google_api/connect.h"

namespace tally::google {
namespace {

struct Source {
  Database& database;
  Address address;
  const CountSink& sink;

  [[nodiscard]] std::string Parameter(const std::string& name, const char* otherwise) const {
    const auto given = address.parameters.find(name);
    return given == address.parameters.end() ? otherwise : given->second;
  }
};

// A board placed on the same documents reads them by the same rule, which takes Tally's own shards
// before the field that it has since overwritten. So a second run counts nothing twice.
absl::Status ReadExtension(const Source& source) {
  const Placement placement = {.document = source.Parameter("document", ""),
                               .field = source.Parameter("field", "count"),
                               .create_documents = true};
  TALLY_ASSIGN_OR_RETURN(
      const SetLayout layout,
      SetLayout::Of({Mode::kFirestore}, {.placement = std::make_shared<Placement>(placement)}));
  Moment moment;
  return TakeCensus(source.database, layout, moment, {},
                    [&](const std::string& key, const Reading& reading) {
                      if (!reading.exists) return reading.refusal;
                      return source.sink(key, reading.count);
                    })
      .status();
}

// The key for which the pattern, written as the library writes it, gives this text.
std::optional<std::string> KeyInDotted(const Path& pattern, std::string_view text) {
  std::string dotted = pattern.space;
  std::size_t holes = 0;
  for (const PathStep& step : pattern.steps) {
    dotted += fmt::format("{}{}.{}", dotted.empty() ? "" : ".", step.collection,
                          step.id.empty() ? "\n" : step.id);
    holes += step.id.empty() ? 1 : 0;
  }
  if (holes == 0 || text.size() < dotted.size()) return std::nullopt;
  std::string key(text.substr(dotted.find('\n'), (text.size() - dotted.size()) / holes + 1));
  return absl::StrReplaceAll(dotted, {{"\n", key}}) == text ? std::optional(key) : std::nullopt;
}

absl::Status ReadMish(const Source& source) {
  TALLY_ASSIGN_OR_RETURN(
      const Template target,
      Template::Parse(source.Parameter("document", ""), Mode::kDatastore, source.address.space));
  const std::string field =
      fmt::format("properties{}{}", kInside, source.Parameter("field", "count"));
  std::map<std::string, Count> counts;
  const auto add = [&](const Document& shard) -> absl::StatusOr<bool> {
    const std::optional<std::string> key = KeyInDotted(target.pattern(), shard.Text("key"));
    if (!key || !target.PathOf(*key).ok() || shard.Find(field) == nullptr) return true;
    TALLY_RETURN_IF_ERROR(CheckField(shard, field));
    const std::optional<Count> sum = CheckedAdd(counts[*key], *shard.Integer(field));
    if (!sum) return Error(ErrorCode::kOverflow, "the shards of {} overflow", Quote(*key));
    counts[*key] = *sum;
    return true;
  };
  // The library keeps its shards in its client's namespace, which may or may not be the targets'.
  Moment moment;
  for (const std::string& space :
       std::set<std::string>{"", source.address.space, target.pattern().space}) {
    const Collection shards = {{.space = space}, source.Parameter("kind", "distributed_counter")};
    TALLY_RETURN_IF_ERROR(source.database.Walk({.from = shards, .limit = 1000}, moment, add));
  }
  for (const auto& [key, count] : counts) TALLY_RETURN_IF_ERROR(source.sink(key, count));
  return absl::OkStatus();
}

absl::Status ReadMap(const Source& source) {
  TALLY_ASSIGN_OR_RETURN(const Path path,
                         Template::ParsePath(source.Parameter("document", ""), source.address.mode,
                                             source.address.space));
  View view(source.database);
  view.Want(path);
  TALLY_RETURN_IF_ERROR(view.Fetch());
  const Document* document = view.Find(path);
  if (document == nullptr) {
    return Error(ErrorCode::kNotFound, "there is no document {}", Quote(path.ToString()));
  }
  std::string prefix = FlatName(source.Parameter("field", ""));
  if (!prefix.empty()) {
    const Value* map = document->Find(prefix);
    if (map == nullptr || map->type != Value::Type::kMap) {
      return Error(ErrorCode::kInvalid, "{} has no map named {}", Quote(path.ToString()),
                   MaskPath(prefix));
    }
    prefix += kInside;
  }
  for (const auto& [name, value] : document->fields) {
    if (!name.starts_with(prefix)) continue;
    if (value.type != Value::Type::kInteger) {
      return Error(ErrorCode::kInvalid,
                   "the field {} of {} is not an integer; if the counts are in a map, name it with "
                   "&field=",
                   MaskPath(name), Quote(path.ToString()));
    }
    TALLY_RETURN_IF_ERROR(source.sink(name.substr(prefix.size()), value.integer));
  }
  return absl::OkStatus();
}

struct ForeignLayout {
  std::string_view name;
  std::optional<Mode> mode;  // If it is found in only one.
  absl::Status (*read)(const Source&);
};

constexpr auto kForeignLayouts = std::to_array<ForeignLayout>({
    {"extension", Mode::kFirestore, ReadExtension},
    {"mish", Mode::kDatastore, ReadMish},
    {"map", std::nullopt, ReadMap},
});

}  // namespace

}  // namespace tally::google

namespace tally {

absl::Status ReadForeignCounts(std::string_view source, const Environment& environment,
                               const CountSink& sink) {
  TALLY_ASSIGN_OR_RETURN(const google::Address address, google::ParseAddress(source));
  google::RestClient client(environment);
  const std::unique_ptr<google::Database> database = Connect(address, client);
  const google::Source from = {*database, address, sink};

  for (const auto& [name, value] : address.parameters) {
    if (name != "layout" && name != "document" && name != "field" && name != "kind") {
      return Error(ErrorCode::kInvalid,
                   "unknown parameter {}; there are layout, document, field, kind and namespace",
                   Quote(name));
    }
  }
  const auto* layout = std::ranges::find(google::kForeignLayouts, from.Parameter("layout", ""),
                                         &google::ForeignLayout::name);
  if (layout == google::kForeignLayouts.end() ||
      layout->mode.value_or(address.mode) != address.mode ||
      from.Parameter("document", "").empty()) {
    return Error(ErrorCode::kInvalid,
                 "the source needs ?layout=LAYOUT&document=PATH, where the layout is extension "
                 "(Firestore), mish (Datastore) or map");
  }
  return layout->read(from);
}

}  // namespace tally
