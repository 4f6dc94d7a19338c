#include "store/google_testing/memory_database.h"

#include <algorithm>
#include <tuple>

namespace tally::google {
namespace {

auto SortKey(const Value& value) { return std::tie(value.type, value.integer, value.text); }

bool Passes(const Document& document, const Filter& filter) {
  const Value* value = document.Find(filter.field);
  if (value == nullptr || value->type != filter.value.type) return false;
  const auto order = SortKey(*value) <=> SortKey(filter.value);
  switch (filter.is) {
    case Filter::Is::kEqual:
      return order == 0;
    case Filter::Is::kLess:
      return order < 0;
    case Filter::Is::kAtMost:
      return order <= 0;
    case Filter::Is::kGreater:
      return order > 0;
    default:
      return order >= 0;
  }
}

bool IsIn(const Path& path, const Collection& collection) {
  const std::vector<PathStep>& above = collection.parent.steps;
  return path.steps.back().collection == collection.name && path.steps.size() > above.size() &&
         (collection.group || path.steps.size() == above.size() + 1) &&
         std::equal(above.begin(), above.end(), path.steps.begin());
}

// Whether `a` comes before `b`.
bool Precedes(const Query& query, const Cursor& a, const Cursor& b) {
  auto order =
      query.order.empty() ? std::strong_ordering::equal : SortKey(a.value) <=> SortKey(b.value);
  if (order == 0 && !query.distinct) order = a.path <=> b.path;
  return query.descending ? order > 0 : order < 0;
}

}  // namespace

const Document* MemoryDatabase::Find(const Path& path, const Moment& moment) const {
  const auto versions = history_.find(path);
  if (versions == history_.end()) return nullptr;
  const auto later = versions->second.upper_bound(moment.value_or(now_));
  if (later == versions->second.begin() || !std::prev(later)->second) return nullptr;
  return &*std::prev(later)->second;
}

bool MemoryDatabase::Apply(std::span<const Write> writes) {
  for (const Write& write : writes) {
    const Document* document = Find(write.path);
    if (write.guard == Write::Guard::kNone) continue;
    if ((document == nullptr) != (write.guard == Write::Guard::kMissing)) return false;
    if (write.guard == Write::Guard::kVersion && document->version != write.version) return false;
  }
  Advance(absl::Microseconds(1));
  for (const Write& write : writes) {
    const Document* before = Find(write.path);
    Document after = {write.path, before == nullptr ? Fields() : before->fields, now_,
                      std::to_string(absl::ToUnixMicros(now_)),
                      before == nullptr ? now_ : before->created};
    for (const auto& [name, value] : write.fields) {
      after.fields.erase(name);
      if (value) after.fields.emplace(name, *value);
    }
    if (write.remove) {
      history_[write.path][now_] = std::nullopt;
    } else if (before == nullptr || before->fields != after.fields) {
      history_[write.path][now_] = std::move(after);
    }
  }
  return true;
}

std::int64_t MemoryDatabase::MostChangesSince(absl::Time time) const {
  std::int64_t most = 0;
  for (const auto& [path, versions] : history_) {
    most = std::max(most, std::distance(versions.upper_bound(time), versions.end()));
  }
  return most;
}

std::size_t MemoryDatabase::size() const {
  return std::ranges::count_if(history_,
                               [&](const auto& item) { return Find(item.first) != nullptr; });
}

absl::Status MemoryDatabase::BeginRead(Moment& moment) {
  if (on_read) TALLY_RETURN_IF_ERROR(on_read());
  if (!moment) moment = now_;
  return absl::OkStatus();
}

absl::StatusOr<std::vector<Document>> MemoryDatabase::GetSome(std::span<const Path> paths,
                                                              Moment& moment) {
  TALLY_RETURN_IF_ERROR(BeginRead(moment));
  std::vector<Document> documents;
  for (const Path& path : paths) {
    if (const Document* document = Find(path, moment)) documents.push_back(*document);
  }
  return documents;
}

absl::StatusOr<std::vector<Document>> MemoryDatabase::RunOne(const Query& query, Moment& moment) {
  TALLY_RETURN_IF_ERROR(BeginRead(moment));
  std::vector<Cursor> places;
  for (const auto& [path, versions] : history_) {
    const Document* document = IsIn(path, query.from) ? Find(path, moment) : nullptr;
    if (document == nullptr || !std::ranges::all_of(query.filters, [&](const Filter& f) {
          return Passes(*document, f);
        })) {
      continue;
    }
    const Value* value = document->Find(query.order);
    if (value == nullptr && !query.order.empty()) continue;
    const Cursor place = {value == nullptr ? Value() : *value, path};
    if (!query.after || Precedes(query, *query.after, place) ||
        (query.after->inclusive && query.after->path == path)) {
      places.push_back(place);
    }
  }
  std::ranges::sort(places,
                    [&](const Cursor& a, const Cursor& b) { return Precedes(query, a, b); });
  if (query.limit > 0) places.resize(std::min(places.size(), query.limit));
  std::vector<Document> documents;
  documents.reserve(places.size());
  for (const Cursor& place : places) documents.push_back(*Find(place.path, moment));
  return documents;
}

absl::StatusOr<Aggregate> MemoryDatabase::CountOne(const Query& query, Moment& moment) {
  TALLY_ASSIGN_OR_RETURN(const std::vector<Document> documents, RunOne(query, moment));
  std::optional<std::int64_t> sum = 0;
  for (const Document& document : documents) {
    if (sum) sum = CheckedAdd(*sum, document.Integer(query.field).value_or(0));
  }
  return Aggregate{std::ssize(documents), sum};
}

CommitResult MemoryDatabase::Send(std::span<const Write> writes) {
  if (on_commit) return on_commit(writes);
  return {Apply(writes) ? Outcome::kApplied : Outcome::kConflict};
}

}  // namespace tally::google
