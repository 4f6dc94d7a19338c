#include "store/google/census.h"

#include <map>

namespace tally::google {
namespace {

constexpr std::size_t kCensusPage = 1000;

class Census {
 public:
  using Visit = std::function<absl::Status(const std::string&, const Reading&)>;

  Census(Database& database, const SetLayout& layout, Moment& moment, const CensusOptions& options)
      : database_(database), layout_(layout), moment_(moment), options_(options) {}

  absl::StatusOr<CensusFindings> Take(const Visit& visit) {
    TALLY_RETURN_IF_ERROR(layout_.has_open_shards() ? SumOpenShards() : SumOwnShards());
    if (!findings_.complete) return findings_;

    Query query = {.from = layout_.documents()};
    if (layout_.placed()) query.field = layout_.field();
    TALLY_RETURN_IF_ERROR(Walk(query, [&](const Document& document) -> absl::StatusOr<bool> {
      const std::optional<std::string> key = layout_.KeyOf(document);
      const bool sortable = document.Find(layout_.field()) != nullptr;
      findings_.strangers |= sortable && (!key || !document.Integer(layout_.field()));
      if (!key) return true;
      Apart apart;
      if (auto node = apart_.extract(*key)) apart = node.mapped();
      if (!layout_.placed()) apart.AddShard(document.Integer(kSumField));
      TALLY_RETURN_IF_ERROR(
          visit(*key, Reading::Of(layout_, *key, &document, apart.shards, apart.extension)));
      return true;
    }));

    // Shards outlive a document that the app has deleted, and count only where Tally may create it.
    if (!findings_.complete || !layout_.placed() || !layout_.creates_documents()) return findings_;
    for (const auto& [key, apart] : apart_) {
      TALLY_RETURN_IF_ERROR(
          visit(key, Reading::Of(layout_, key, nullptr, apart.shards, apart.extension)));
    }
    return findings_;
  }

 private:
  // What a key has outside its document.
  struct Apart {
    std::optional<Count> shards;
    Count extension = 0;

    void AddShard(std::optional<Count> sum) {
      if (sum) shards = WrapAdd(shards.value_or(0), *sum);
    }
  };

  absl::Status Walk(Query query,
                    const std::function<absl::StatusOr<bool>(const Document&)>& visit) {
    query.limit = kCensusPage;
    return database_.Walk(query, moment_, [&](const Document& document) -> absl::StatusOr<bool> {
      findings_.complete &= ++seen_ <= options_.max_documents;
      return findings_.complete ? visit(document) : false;
    });
  }

  absl::Status SumOwnShards() {
    return Walk({.from = layout_.own_shards()}, [&](const Document& shard) {
      apart_[std::string(shard.Text(kKeyField))].AddShard(shard.Integer(kSumField));
      return true;
    });
  }

  absl::Status SumOpenShards() {
    if (options_.extension) {
      TALLY_RETURN_IF_ERROR(
          WalkChildren(kExtensionShards, [&](Apart& apart, const Document& shard) {
            const Count share = ExtensionShare(shard, layout_.field());
            apart.extension = WrapAdd(apart.extension, share);
            findings_.extension |= share != 0;
          }));
    }
    return WalkChildren(kOpenShards, [&](Apart& apart, const Document& shard) {
      apart.AddShard(shard.Integer(layout_.field()));
    });
  }

  // One collection-group query, over the stretch of paths in which the set's documents lie.
  absl::Status WalkChildren(const char* name,
                            const std::function<void(Apart&, const Document&)>& visit) {
    const Template& placed = *layout_.placed();
    const Path start = placed.LowerBound("");
    const Query query = {.from = {placed.collection().parent, name, true},
                         .after = Cursor{.path = start, .inclusive = true}};
    return Walk(query, [&](const Document& child) {
      const std::optional<std::string> key = layout_.KeyOf({.path = child.path.Parent()});
      if (key) visit(apart_[*key], child);
      return child.path.steps[placed.first_hole()].collection == start.steps.back().collection;
    });
  }

  Database& database_;
  const SetLayout& layout_;
  Moment& moment_;
  const CensusOptions& options_;
  std::map<std::string, Apart> apart_;
  std::size_t seen_ = 0;
  CensusFindings findings_;
};

}  // namespace

absl::StatusOr<CensusFindings> TakeCensus(
    Database& database, const SetLayout& layout, Moment& moment, const CensusOptions& options,
    const std::function<absl::Status(const std::string& key, const Reading&)>& visit) {
  return Census(database, layout, moment, options).Take(visit);
}

absl::StatusOr<SetCensus> SumUp(Database& database, const SetLayout& layout, Moment& moment,
                                const CensusOptions& options) {
  SetCensus census;
  __int128 total = 0;
  const auto add = [&](const std::string& key, const Reading& reading) {
    total += reading.count;
    census.summary.size += reading.shown ? 1 : 0;
    if (!reading.in_step) census.out_of_step.push_back(key);
    return absl::OkStatus();
  };
  TALLY_ASSIGN_OR_RETURN(census.findings, TakeCensus(database, layout, moment, options, add));
  census.time = *moment;
  census.summary.total = static_cast<Count>(total);
  if (census.summary.total != total) {
    return Error(ErrorCode::kOverflow, "the counts in {} add up to more than 64 bits hold",
                 layout.documents().name);
  }
  return census;
}

}  // namespace tally::google
