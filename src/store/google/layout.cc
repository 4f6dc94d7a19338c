#include "store/google/layout.h"

#include <re2/re2.h>

#include <algorithm>

#include "core/digest.h"
#include "core/key.h"

namespace tally::google {
namespace {

Collection OwnCollection(const Layout& layout, std::string_view name, std::string_view scope) {
  const Path root = {.space = layout.space};
  if (layout.mode == Mode::kDatastore) {
    return {root, fmt::format("tally_{}{}{}", name, scope.empty() ? "" : ":", scope)};
  }
  return {root.Child("tally", std::string(scope.empty() ? "catalog" : scope)),
          fmt::format("tally_{}", name)};
}

// No board's name holds a '~' or a '='. The emulator takes no ':' in the parent of a query.
std::string ScopeOf(std::string_view board, Generation generation, std::string_view period = {}) {
  std::string scope =
      fmt::format("{}~{:x}{}{}", board, generation, period.empty() ? "" : "~", period);
  std::ranges::replace(scope, ':', '=');
  return scope;
}

// Tokens belong to the board "", and no other board's name starts with '-'.
std::string IdOfBoard(std::string_view board) { return std::string(board.empty() ? "-" : board); }

}  // namespace

Path Layout::Format() const { return OwnCollection(*this, "format", "").At("version"); }

Collection Layout::Heads() const { return OwnCollection(*this, "heads", ""); }

Path Layout::HeadOf(std::string_view board) const { return Heads().At(IdOfBoard(board)); }

Path Layout::LaneOf(std::string_view board, std::size_t lane) const {
  return OwnCollection(*this, "lanes", "").At(fmt::format("{}~{}", IdOfBoard(board), lane));
}

Collection Layout::Periods(std::string_view board, Generation generation) const {
  return OwnCollection(*this, "periods", ScopeOf(board, generation));
}

Collection Layout::Marks(MarkKind kind, std::string_view board, Generation generation) const {
  switch (kind) {
    case MarkKind::kBoard:
      return OwnCollection(*this, "boards", "");
    case MarkKind::kToken:
      return OwnCollection(*this, "tokens", "");
    default:
      return OwnCollection(*this, fmt::format("marks_{}", static_cast<char>(kind)),
                           ScopeOf(board, generation));
  }
}

Collection Layout::Counters(const SetName& set) const {
  return OwnCollection(*this, "counters", ScopeOf(set.board, set.generation, set.period));
}

Collection Layout::Shards(const SetName& set) const {
  return OwnCollection(*this, "shards", ScopeOf(set.board, set.generation, set.period));
}

absl::StatusOr<SetLayout> SetLayout::Of(const Layout& layout, const SetName& set) {
  SetLayout result;
  result.set_ = set;
  result.mode_ = layout.mode;
  result.counters_ = layout.Counters(set);
  result.shards_ = layout.Shards(set);
  if (!set.placement) return result;

  const Placement& placement = *set.placement;
  static const RE2 kBadField(R"((^|\.)(__[^.]*__)?(\.|$)|^num_shards$)");
  if (RE2::PartialMatch(placement.field, kBadField)) {
    return Error(ErrorCode::kInvalid, "the field {} is reserved or has an empty part",
                 Quote(placement.field));
  }
  result.field_ = FlatName(placement.field);
  if (!placement.document.empty()) {
    TALLY_ASSIGN_OR_RETURN(result.template_,
                           Template::Parse(placement.document, layout.mode, layout.space));
  }
  if (!placement.total_document.empty()) {
    const std::string& space = result.template_ ? result.template_->pattern().space : layout.space;
    TALLY_ASSIGN_OR_RETURN(result.total_document_,
                           Template::ParsePath(placement.total_document, layout.mode, space));
  }
  return result;
}

bool SetLayout::creates_documents() const { return !template_ || set_.placement->create_documents; }

std::string_view SetLayout::field() const {
  return template_ ? std::string_view(field_) : kCountField;
}

std::string_view SetLayout::shard_field() const {
  return has_open_shards() ? std::string_view(field_) : kSumField;
}

Collection SetLayout::documents() const { return template_ ? template_->collection() : counters_; }

absl::StatusOr<Path> SetLayout::DocumentOf(std::string_view key) const {
  // A digest spreads the writes evenly, whatever the keys. Its prefix keeps it from being __x__.
  if (!template_) return counters_.At("k" + Digest({key}));
  TALLY_ASSIGN_OR_RETURN(Path path, template_->PathOf(key));
  if (path == total_document_) {
    return Error(ErrorCode::kInvalid, "the key {} names the board's total_document", Quote(key));
  }
  return path;
}

std::optional<std::string> SetLayout::KeyOf(const Document& document) const {
  if (!template_) return std::string(document.Text(kKeyField));
  return document.path == total_document_ ? std::nullopt : template_->KeyOf(document.path);
}

Path SetLayout::ShardOf(std::string_view key, const Path& document, std::size_t index) const {
  if (has_open_shards()) return document.Child(kOpenShards, std::to_string(index));
  if (!template_ && index == 0) return document;
  return shards_.At(fmt::format("k{}~{}", Digest({key}), index));
}

std::string PlaceOf(Count count, std::string_view key) {
  return fmt::format("{:016x}{}", static_cast<std::uint64_t>(count) ^ (1ULL << 63U), key);
}

}  // namespace tally::google
