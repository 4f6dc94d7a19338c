// What the command line needs to know about Firestore and Datastore.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "core/environment.h"
#include "core/error.h"
#include "core/records.h"

namespace tally {

// A failure ends the reading.
using CountSink = std::function<absl::Status(std::string_view key, Count count)>;

// Reads the counts that another tool keeps, as of one moment, and writes nothing. Each key comes
// once. The source is one of these, with /DATABASE after the project if it is not the default:
//
//   firestore://PROJECT?layout=extension&document=pages/{key}&field=visits
//   datastore://PROJECT?layout=mish&document=Video/{key}&field=views[&kind=K][&namespace=N]
//   firestore://PROJECT?layout=map&document=stats/views[&field=counts]    (or datastore://)
//
// A malformed source is kInvalid.
absl::Status ReadForeignCounts(std::string_view source, const Environment& environment,
                               const CountSink& sink);

// The indexes that boards with these placements need, as the text of firestore.indexes.json or of
// Datastore's index.yaml. `store` is the store's URL, or only "firestore" or "datastore".
absl::StatusOr<std::string> IndexDefinitions(std::string_view store,
                                             std::span<const Placement> placements);

}  // namespace tally
