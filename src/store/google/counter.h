// One counter's document and shards: what they add up to, and the ways to change them.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "store/google/context.h"
#include "store/google/view.h"

namespace tally::google {

// Refuses a value that a count would destroy: another type in the field, or on the way to it.
absl::Status CheckField(const Document& document, std::string_view field);

// What a counter's documents say.
struct Reading {
  // Shards count if there are any. If not, the plain number does, with what Firebase's counter
  // extension has yet to fold into it.
  static Reading Of(const SetLayout& layout, std::string_view key, const Document* document,
                    std::optional<Count> shards, Count extension);

  bool exists = false;
  Count count = 0;
  bool sharded = false;
  std::optional<Count> shown;  // By the document, and so in rankings.
  bool in_step = true;         // A roll-up would change nothing.
  absl::Status refusal;
};

// What one of the extension's shards holds for the field.
Count ExtensionShare(const Document& shard, std::string_view field);

// Is loaded in steps, with a fetch of the view after each. Each write gives the change in the
// number of documents that show a count, which a precondition on the document keeps exact.
class Counter {
 public:
  // The layout and the view must outlive it.
  Counter(const SetLayout& layout, std::string key, View& view);
  void WantShards();
  void WantExtensionShards();
  void Conclude();
  // For a reader that has the sum of the shards from elsewhere.
  void Conclude(std::optional<Count> shards);

  [[nodiscard]] const SetLayout& layout() const { return layout_; }
  [[nodiscard]] const absl::StatusOr<Path>& document() const { return document_; }
  // It has a document, or may be given one.
  [[nodiscard]] bool is_countable() const;
  [[nodiscard]] const Reading& reading() const { return reading_; }

  // What the app put in a document that it created after this time, and Tally has yet to write.
  [[nodiscard]] Summary BroughtInSince(absl::Time time) const;

  // Whether a batch that leaves this count should write the document itself. If not, the counter is
  // hot, and it should use AddToShard.
  [[nodiscard]] bool IsCold(Count after, absl::Duration rest) const;

  // Writes shard 0 and the document together.
  int Add(Writes& writes, Count amount);
  // Writes only the lane's own shard, and so owes a roll-up.
  void AddToShard(Writes& writes, Count amount, std::size_t lane, std::size_t open_lanes);
  // These two need the board to stand still.
  int Assign(Writes& writes, Count count);
  int Remove(Writes& writes);

  // Makes the document show the count. A `wary` one does not mind if the app has changed the
  // document meanwhile, at the price of one more write.
  int RollUp(Writes& writes, bool wary);

 private:
  [[nodiscard]] Path ShardPath(std::size_t index) const;
  [[nodiscard]] std::size_t width() const;
  void SetShard(Write& write, Count sum);
  void AddToFirstShard(Writes& writes, Count amount);
  int Show(Write& write);

  const SetLayout& layout_;
  const std::string key_;
  View& view_;
  const absl::StatusOr<Path> document_;
  std::map<Path, Count> shards_;
  Reading reading_;
};

}  // namespace tally::google
