// The indexes that rankings need beyond those which Google builds by itself. Tally's own documents
// need none.
#include <absl/strings/str_join.h>

#include <boost/json/serialize.hpp>
#include <set>

#include "store/google/commands.h"
#include "store/google/layout.h"

namespace tally::google {
namespace {

// JSON's quoting is also YAML's.
std::string Quoted(std::string_view text) {
  return boost::json::serialize(boost::json::string_view(text));
}

// An override replaces a field's automatic indexes, so it names those as well.
std::string FirestoreOverride(const SetLayout& layout) {
  return fmt::format(R"(
    {{
      "collectionGroup": {},
      "fieldPath": {},
      "indexes": [
        {{ "order": "ASCENDING", "queryScope": "COLLECTION" }},
        {{ "order": "DESCENDING", "queryScope": "COLLECTION" }},
        {{ "order": "ASCENDING", "queryScope": "COLLECTION_GROUP" }},
        {{ "order": "DESCENDING", "queryScope": "COLLECTION_GROUP" }}
      ]
    }})",
                     Quoted(layout.documents().name), Quoted(MaskPath(layout.field())));
}

std::string DatastoreIndex(const SetLayout& layout, std::string_view ending) {
  return fmt::format("\n- kind: {}\n  ancestor: {}\n  properties:\n  - name: {}{}",
                     Quoted(layout.documents().name),
                     layout.documents().parent.steps.empty() ? "no" : "yes",
                     Quoted(layout.set().placement->field), ending);
}

}  // namespace
}  // namespace tally::google

namespace tally {

absl::StatusOr<std::string> IndexDefinitions(std::string_view store,
                                             std::span<const Placement> placements) {
  const std::string_view scheme = store.substr(0, store.find("://"));
  if (scheme != "firestore" && scheme != "datastore") {
    return Error(ErrorCode::kInvalid, "only Firestore and Datastore need index definitions");
  }
  const google::Mode mode =
      scheme == "firestore" ? google::Mode::kFirestore : google::Mode::kDatastore;
  std::set<std::string> items;
  for (const Placement& placement : placements) {
    TALLY_ASSIGN_OR_RETURN(
        const google::SetLayout layout,
        google::SetLayout::Of({mode}, {.placement = std::make_shared<Placement>(placement)}));
    if (!layout.placed()) continue;
    if (mode == google::Mode::kFirestore) {
      if (layout.documents().group) items.insert(google::FirestoreOverride(layout));
      continue;
    }
    // For reading a ranking from its far end, and a key's neighbours above it.
    items.insert(google::DatastoreIndex(layout, "\n  - name: __key__\n    direction: desc"));
    if (layout.documents().parent.steps.empty()) continue;
    items.insert(google::DatastoreIndex(layout, ""));
    items.insert(google::DatastoreIndex(layout, "\n    direction: desc"));
  }
  if (mode == google::Mode::kDatastore) {
    return fmt::format("indexes:{}\n", items.empty() ? " []" : absl::StrJoin(items, ""));
  }
  return fmt::format("{{\n  \"indexes\": [],\n  \"fieldOverrides\": [{}{}]\n}}\n",
                     absl::StrJoin(items, ","), items.empty() ? "" : "\n  ");
}

}  // namespace tally
