// Where everything is kept. docs/google.md lists the same for users.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/records.h"
#include "store/google/template.h"

namespace tally::google {

// Fields of Tally's own counters and shards.
inline constexpr const char* kKeyField = "key";
inline constexpr const char* kCountField = "count";
inline constexpr const char* kPlaceField = "place";
inline constexpr const char* kSumField = "sum";
inline constexpr const char* kWidthField = "width";

// Tally's own documents: under tally/ in Firestore, and root entities of kinds that start with
// tally_ in Datastore.
struct Layout {
  Mode mode = Mode::kFirestore;
  std::string space;

  [[nodiscard]] Path Format() const;
  [[nodiscard]] Collection Heads() const;
  [[nodiscard]] Path HeadOf(std::string_view board) const;
  [[nodiscard]] Path LaneOf(std::string_view board, std::size_t lane) const;
  // The summaries of a generation's calendar sets, by period.
  [[nodiscard]] Collection Periods(std::string_view board, Generation generation) const;
  [[nodiscard]] Collection Marks(MarkKind kind, std::string_view board,
                                 Generation generation) const;
  [[nodiscard]] Collection Counters(const SetName& set) const;
  [[nodiscard]] Collection Shards(const SetName& set) const;
};

// One set's documents. A counter is a document that shows its count, which is what rankings sort,
// and shards whose running sums add up to the true count.
class SetLayout {
 public:
  // kInvalid if the set's placement is malformed.
  static absl::StatusOr<SetLayout> Of(const Layout& layout, const SetName& set);

  [[nodiscard]] const SetName& set() const { return set_; }
  // Set if the documents are an app's own.
  [[nodiscard]] const std::optional<Template>& placed() const { return template_; }
  // The shards are <document>/shards/<n>, which the app may write too. Otherwise only Tally writes
  // them, and shard 0 says how many there may be.
  [[nodiscard]] bool has_open_shards() const { return template_ && mode_ == Mode::kFirestore; }
  [[nodiscard]] bool creates_documents() const;
  [[nodiscard]] const std::optional<Path>& total_document() const { return total_document_; }
  // As flat names. The total has the placement's field even where the counters are Tally's own.
  [[nodiscard]] const std::string& total_field() const { return field_; }
  [[nodiscard]] std::string_view field() const;
  [[nodiscard]] std::string_view shard_field() const;

  [[nodiscard]] Collection documents() const;
  [[nodiscard]] absl::StatusOr<Path> DocumentOf(std::string_view key) const;
  // Nothing for a stranger: a document in the same collection that is no counter of this set.
  [[nodiscard]] std::optional<std::string> KeyOf(const Document& document) const;

  [[nodiscard]] const Collection& own_shards() const { return shards_; }
  // One of Tally's own documents is also its shard 0, so a cold counter costs one write.
  [[nodiscard]] Path ShardOf(std::string_view key, const Path& document, std::size_t index) const;

 private:
  SetName set_;
  Mode mode_ = Mode::kFirestore;
  std::optional<Template> template_;
  std::optional<Path> total_document_;
  std::string field_;
  Collection counters_;
  Collection shards_;
};

inline constexpr const char* kOpenShards = "shards";
inline constexpr const char* kExtensionShards = "_counter_shards_";

// A text that sorts as (count, key) does, so that one built-in index gives a whole ranking.
std::string PlaceOf(Count count, std::string_view key);

}  // namespace tally::google
