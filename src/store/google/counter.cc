#include "store/google/counter.h"

#include <algorithm>

#include "core/key.h"

namespace tally::google {
namespace {

constexpr std::int64_t kMaxWidth = 1000;

}  // namespace

absl::Status CheckField(const Document& document, std::string_view field) {
  for (std::size_t end = field.find(kInside);; end = field.find(kInside, end + 1)) {
    const bool last = end == std::string_view::npos;
    const Value* value = document.Find(field.substr(0, end));
    if (value != nullptr && value->type != (last ? Value::Type::kInteger : Value::Type::kMap)) {
      return Error(ErrorCode::kInvalid, "the field {} of {} is not {}; correct or remove it",
                   MaskPath(field.substr(0, end)), Quote(document.path.ToString()),
                   last ? "an integer" : "a map");
    }
    if (last) return absl::OkStatus();
  }
}

Reading Reading::Of(const SetLayout& layout, std::string_view key, const Document* document,
                    std::optional<Count> shards, Count extension) {
  if (document == nullptr && !layout.creates_documents()) {
    return {.refusal = Error(ErrorCode::kNotFound,
                             "the key {} has no document at {}; create it, or set create_documents",
                             Quote(key), layout.set().placement->document)};
  }
  Reading reading = {.sharded = shards.has_value()};
  bool indexed = true;
  if (document != nullptr) {
    if (absl::Status status = CheckField(*document, layout.field()); !status.ok()) {
      return {.refusal = std::move(status)};
    }
    reading.shown = document->Integer(layout.field());
    if (reading.shown) indexed = document->Find(layout.field())->indexed;
  }
  reading.count = shards.value_or(WrapAdd(reading.shown.value_or(0), extension));
  reading.exists = reading.count != 0 || (reading.shown && layout.set().period.empty());
  reading.in_step = reading.exists ? reading.shown == reading.count && indexed : !reading.shown;
  return reading;
}

Count ExtensionShare(const Document& shard, std::string_view field) {
  const std::string partial = fmt::format("_updates_{}", kInside);
  const std::string data = fmt::format("{0}_data_{0}{1}", kInside, field);
  Count share = shard.Integer(field).value_or(0);
  for (const auto& [name, value] : shard.fields) {
    if (name.starts_with(partial) && name.ends_with(data)) share = WrapAdd(share, value.integer);
  }
  return share;
}

Counter::Counter(const SetLayout& layout, std::string key, View& view)
    : layout_(layout), key_(std::move(key)), view_(view), document_(layout.DocumentOf(key_)) {
  if (!document_.ok()) return;
  view_.Want(*document_);
  if (!layout_.has_open_shards()) view_.Want(ShardPath(0));
}

bool Counter::is_countable() const {
  return document_.ok() && (layout_.creates_documents() || view_.Find(*document_) != nullptr);
}

void Counter::WantShards() {
  if (!is_countable()) return;
  if (layout_.has_open_shards()) return view_.WantChildren(*document_, kOpenShards);
  for (std::size_t index = 1; index < width(); ++index) view_.Want(ShardPath(index));
}

void Counter::WantExtensionShards() {
  if (document_.ok() && !reading_.sharded) view_.WantChildren(*document_, kExtensionShards);
}

void Counter::Conclude() {
  std::vector<const Document*> shards;
  if (document_.ok() && layout_.has_open_shards()) {
    shards = view_.Children(*document_, kOpenShards);
  } else if (document_.ok()) {
    for (std::size_t index = 0; index < width(); ++index) {
      if (const Document* shard = view_.Find(ShardPath(index))) shards.push_back(shard);
    }
  }
  std::optional<Count> sum;
  absl::Status fit;
  for (const Document* shard : shards) {
    fit.Update(CheckField(*shard, layout_.shard_field()));
    if (const std::optional<Count> part = shard->Integer(layout_.shard_field())) {
      shards_[shard->path] = *part;
      sum = WrapAdd(sum.value_or(0), *part);
    }
  }
  Conclude(sum);
  reading_.refusal.Update(fit);
}

void Counter::Conclude(std::optional<Count> shards) {
  if (!document_.ok()) {
    reading_.refusal = document_.status();
    return;
  }
  Count extension = 0;
  if (layout_.has_open_shards()) {
    for (const Document* shard : view_.Children(*document_, kExtensionShards)) {
      extension = WrapAdd(extension, ExtensionShare(*shard, layout_.field()));
    }
  }
  reading_ = Reading::Of(layout_, key_, view_.Find(*document_), shards, extension);
}

Summary Counter::BroughtInSince(absl::Time time) const {
  if (reading_.sharded || !reading_.shown || view_.Find(*document_)->created <= time) return {};
  return {.total = reading_.count, .size = 1};
}

bool Counter::IsCold(Count after, absl::Duration rest) const {
  // Preconditions on shard 0 and the document let only one server create or adopt a counter.
  if (!reading_.sharded || !reading_.shown) return true;
  if (after == 0 && !layout_.set().period.empty()) return true;
  return reading_.in_step && view_.Age(*document_) >= rest && view_.Age(ShardPath(0)) >= rest;
}

int Counter::Add(Writes& writes, Count amount) {
  AddToFirstShard(writes, amount);
  reading_.exists = reading_.count != 0 || layout_.set().period.empty();
  return Show(writes.IfUnchanged(*document_));
}

void Counter::AddToShard(Writes& writes, Count amount, std::size_t lane, std::size_t open_lanes) {
  const Path shard = ShardPath(1 + lane);
  // The lane's precondition already guards a shard that only Tally writes.
  SetShard(layout_.has_open_shards() ? writes.IfUnchanged(shard) : writes.Always(shard),
           WrapAdd(shards_[shard], amount));
  if (!layout_.has_open_shards() && 1 + lane >= width()) {
    writes.IfUnchanged(ShardPath(0)).fields[kWidthField] =
        Value::Integer(static_cast<std::int64_t>(1 + open_lanes)).Unindexed();
  }
}

int Counter::Assign(Writes& writes, Count count) {
  for (const auto& [path, sum] : shards_) {
    if (sum != 0) SetShard(writes.IfUnchanged(path), 0);
  }
  reading_.sharded = true;
  reading_.count = 0;
  return Add(writes, count);
}

int Counter::Remove(Writes& writes) {
  for (const auto& [path, sum] : shards_) {
    if (!layout_.has_open_shards()) {
      writes.IfUnchanged(path).remove = true;
    } else if (sum != 0) {
      SetShard(writes.IfUnchanged(path), 0);
    }
  }
  reading_.exists = false;
  return reading_.shown ? Show(writes.IfUnchanged(*document_)) : 0;
}

int Counter::RollUp(Writes& writes, bool wary) {
  if (reading_.in_step || !reading_.refusal.ok()) return 0;
  // The precondition keeps this sum from overwriting that of a later Add, which changes both the
  // document and shard 0.
  const bool by_shard = wary && reading_.sharded && reading_.shown && reading_.exists;
  if (by_shard || !reading_.sharded) AddToFirstShard(writes, 0);
  return Show(by_shard ? writes.IfExists(*document_) : writes.IfUnchanged(*document_));
}

Path Counter::ShardPath(std::size_t index) const {
  return layout_.ShardOf(key_, *document_, index);
}

std::size_t Counter::width() const {
  const Document* first = view_.Find(ShardPath(0));
  const std::int64_t stored = first == nullptr ? 1 : first->Integer(kWidthField).value_or(1);
  return std::clamp<std::int64_t>(stored, 1, kMaxWidth);
}

void Counter::SetShard(Write& write, Count sum) {
  shards_[write.path] = sum;
  write.fields[std::string(layout_.shard_field())] = Value::Integer(sum).Unindexed();
  if (layout_.has_open_shards()) return;
  const Value key = Value::Text(key_);
  write.fields[kKeyField] = write.path == *document_ ? key : Value(key).Unindexed();
}

void Counter::AddToFirstShard(Writes& writes, Count amount) {
  const Path first = ShardPath(0);
  const Count before = reading_.sharded ? shards_[first] : reading_.count;
  SetShard(writes.IfUnchanged(first), WrapAdd(before, amount));
  reading_.sharded = true;
  reading_.count = WrapAdd(reading_.count, amount);
}

int Counter::Show(Write& write) {
  const bool was_shown = reading_.shown.has_value();
  const auto if_exists = [&](Value value) {
    return reading_.exists ? std::optional(std::move(value)) : std::nullopt;
  };
  write.fields[std::string(layout_.field())] = if_exists(Value::Integer(reading_.count));
  if (!layout_.placed()) {
    write.fields[kPlaceField] = if_exists(Value::Text(PlaceOf(reading_.count, key_)));
  }
  reading_.shown = reading_.exists ? std::optional(reading_.count) : std::nullopt;
  reading_.in_step = true;
  return static_cast<int>(reading_.exists) - static_cast<int>(was_shown);
}

}  // namespace tally::google
