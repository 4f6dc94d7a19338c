#include "store/google/ranking.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "store/google/draft.h"
#include "store/google/ledger.h"
#include "store/google/view.h"

namespace tally::google {
namespace {

constexpr std::size_t kRankingPage = 1000;
// Each document passed over is a billed read.
constexpr std::size_t kMaxDocumentsPassed = 100'000;
// So few are looked at one by one, in case a stranger has come since the last recount.
constexpr std::int64_t kFewAhead = 30;

}  // namespace

absl::StatusOr<Ranking> Ranking::Of(const Context& context, const SetName& set) {
  TALLY_ASSIGN_OR_RETURN(SetLayout layout, SetLayout::Of(context.layout, set));
  return Ranking(context, std::move(layout));
}

std::optional<Entry> Ranking::EntryOf(const Document& document) const {
  const std::optional<Count> count = document.Integer(layout_.field());
  std::optional<std::string> key = layout_.KeyOf(document);
  if (!count || !key) return std::nullopt;
  return Entry{*std::move(key), *count};
}

Query Ranking::Ordered(bool descending, const std::optional<Entry>& after) const {
  Query query = {.from = layout_.documents(), .descending = descending};
  if (!layout_.placed()) {
    query.order = kPlaceField;
    query.distinct = true;
    if (after) query.after = Cursor{Value::Text(PlaceOf(after->count, after->key))};
    return query;
  }
  // Values of other types sort before or after all numbers.
  query.order = layout_.field();
  query.filters = {
      {query.order, Filter::Is::kAtLeast, Value::Integer(std::numeric_limits<Count>::min())},
      {query.order, Filter::Is::kAtMost, Value::Integer(std::numeric_limits<Count>::max())}};
  if (after) {
    const Template& placed = *layout_.placed();
    query.after = Cursor{Value::Integer(after->count),
                         placed.PathOf(after->key).value_or(placed.LowerBound(""))};
  }
  return query;
}

Query Ranking::Ahead(const Entry& entry, Ties ties) const {
  if (ties != Ties::kShared) return Ordered(ties == Ties::kReversed, entry);
  Query query = Ordered(true, std::nullopt);
  query.order = layout_.field();
  query.filters.resize(std::max<std::size_t>(query.filters.size(), 1));
  query.filters[0] = {query.order, Filter::Is::kGreater, Value::Integer(entry.count)};
  return query;
}

absl::Status Ranking::Walk(Query query, std::size_t expected,
                           const std::function<bool(Entry)>& visit) {
  if (layout_.placed()) query.field = layout_.field();
  query.limit = std::clamp<std::size_t>(expected, 1, kRankingPage);
  std::size_t seen = 0;
  return context_.database.Walk(
      query, moment_, [&](const Document& document) -> absl::StatusOr<bool> {
        if (++seen > kMaxDocumentsPassed + kRankingPage) {
          return Error(ErrorCode::kInvalid,
                       "this would read over {} documents of {} one by one; page with cursors, and "
                       "keep documents that are not the board's out of that collection",
                       kMaxDocumentsPassed, query.from.name);
        }
        std::optional<Entry> entry = EntryOf(document);
        return !entry || visit(*std::move(entry));
      });
}

absl::StatusOr<bool> Ranking::HasKnownStrangers() {
  const Path path = context_.layout.HeadOf(layout_.set().board);
  View view(context_.database, moment_);
  view.Want(path);
  TALLY_RETURN_IF_ERROR(view.Fetch());
  TALLY_ASSIGN_OR_RETURN(Head head, DecodeHead(view.Find(path)));
  const std::optional<Path>& total = layout_.total_document();
  return head.generations[layout_.set().generation].strangers ||
         (total && total->steps.back().collection == layout_.documents().name);
}

absl::StatusOr<std::vector<std::int64_t>> Ranking::CountCounters(std::span<const Query> queries) {
  TALLY_ASSIGN_OR_RETURN(const auto aggregates, context_.database.Count(queries, moment_));
  std::vector<std::int64_t> counts;
  std::optional<bool> strangers;
  for (std::size_t i = 0; i < queries.size(); ++i) {
    std::int64_t& count = counts.emplace_back(aggregates[i].count);
    if (count == 0 || !layout_.placed()) continue;
    if (!strangers) {
      TALLY_ASSIGN_OR_RETURN(strangers, HasKnownStrangers());
    }
    // The database cannot tell a stranger from a counter.
    if (*strangers || (count <= kFewAhead && layout_.documents().group)) {
      const std::size_t expected = std::exchange(count, 0) + 1;
      TALLY_RETURN_IF_ERROR(Walk(queries[i], expected, [&](const Entry&) { return ++count > 0; }));
    }
  }
  return counts;
}

absl::StatusOr<Page> Ranking::ReadPage(const PageQuery& query) {
  Page page;
  if (query.limit == 0) return page;
  if (query.skip > static_cast<std::int64_t>(kMaxDocumentsPassed)) {
    return Error(ErrorCode::kInvalid, "this store skips at most {} counters; page with cursors",
                 kMaxDocumentsPassed);
  }
  std::int64_t skip = query.skip;
  TALLY_RETURN_IF_ERROR(
      Walk(Ordered(!query.reverse, query.after), query.skip + query.limit, [&](Entry entry) {
        if (skip-- <= 0) page.entries.push_back(std::move(entry));
        return page.entries.size() < query.limit;
      }));
  if (!query.placed || page.entries.empty() || (!query.after && query.skip == 0)) return page;

  std::vector<Query> queries = {Ahead(page.entries[0], Ties::kShared)};
  // Ahead of a page that starts a run of ties are just the greater counts.
  const bool among_ties = query.after && query.after->count == page.entries[0].count;
  if (among_ties) queries.push_back(Ahead(page.entries[0], Ties::kOrdered));
  TALLY_ASSIGN_OR_RETURN(const std::vector<std::int64_t> counts, CountCounters(queries));
  page.above = counts.front();
  page.ahead = query.after ? counts.back() : query.skip;
  return page;
}

absl::Status Ranking::ReadCounts(std::span<CounterRead> counters) {
  View view(context_.database, moment_);
  for (const CounterRead& counter : counters) {
    if (const auto path = layout_.DocumentOf(counter.key); path.ok()) view.Want(*path);
  }
  TALLY_RETURN_IF_ERROR(view.Fetch());
  moment_ = view.moment();
  for (CounterRead& counter : counters) {
    const absl::StatusOr<Path> path = layout_.DocumentOf(counter.key);
    const Document* document = path.ok() ? view.Find(*path) : nullptr;
    const std::optional<Entry> entry = document == nullptr ? std::nullopt : EntryOf(*document);
    counter.exists = entry.has_value();
    counter.count = entry ? entry->count : 0;
  }
  return absl::OkStatus();
}

absl::StatusOr<std::int64_t> Ranking::ReadSize() {
  Draft draft(context_, moment_);
  draft.WantSummary(layout_.set());
  TALLY_RETURN_IF_ERROR(draft.view().Fetch());
  moment_ = draft.view().moment();
  TALLY_ASSIGN_OR_RETURN(const Summary summary, draft.SummaryOf(layout_.set()));
  return summary.size;
}

absl::Status Ranking::ReadPositions(Ties ties, std::span<PositionRead> positions) {
  std::vector<CounterRead> counters;
  for (const PositionRead& position : positions) counters.push_back({.key = position.key});
  TALLY_RETURN_IF_ERROR(ReadCounts(counters));

  std::vector<PositionRead*> found;
  std::vector<Query> queries;
  for (std::size_t i = 0; i < positions.size(); ++i) {
    const CounterRead& counter = counters[i];
    positions[i] = {counter.key, counter.exists, counter.count};
    if (!counter.exists) continue;
    found.push_back(&positions[i]);
    queries.push_back(Ahead({std::string(counter.key), counter.count}, ties));
  }
  TALLY_ASSIGN_OR_RETURN(const std::vector<std::int64_t> counts, CountCounters(queries));
  for (std::size_t i = 0; i < found.size(); ++i) found[i]->ahead = counts[i];
  return absl::OkStatus();
}

absl::StatusOr<std::vector<Entry>> Ranking::ScanKeys(const KeyQuery& query) {
  std::vector<Entry> entries;
  if (query.limit == 0) return entries;
  if (!layout_.placed()) {
    Query scan = {.from = layout_.documents(), .order = kKeyField, .distinct = true};
    if (query.after < query.prefix) {
      scan.filters = {{kKeyField, Filter::Is::kAtLeast, Value::Text(query.prefix)}};
    } else if (!query.after.empty()) {
      scan.after = Cursor{Value::Text(query.after)};
    }
    TALLY_RETURN_IF_ERROR(Walk(scan, query.limit, [&](Entry entry) {
      if (!entry.key.starts_with(query.prefix)) return false;
      entries.push_back(std::move(entry));
      return entries.size() < query.limit;
    }));
    return entries;
  }

  const Template& placed = *layout_.placed();
  const auto id_in = [&](const Path& path) { return path.steps[placed.first_hole()].id; };
  const absl::StatusOr<Path> after = placed.PathOf(query.after);
  const bool resumes = !query.after.empty() && after.ok();
  for (const std::string& prefix : placed.IdPrefixes(query.prefix)) {
    Query scan = {.from = layout_.documents()};
    if (resumes && id_in(*after) >= prefix) {
      scan.after = Cursor{.path = *after};
    } else if (!prefix.empty()) {
      scan.after = Cursor{.path = placed.LowerBound(prefix), .inclusive = true};
    }
    TALLY_RETURN_IF_ERROR(Walk(scan, std::max<std::size_t>(query.limit, 20), [&](Entry entry) {
      const std::string id = id_in(*placed.PathOf(entry.key));
      if (entry.key.starts_with(query.prefix) && id.starts_with(prefix)) {
        entries.push_back(std::move(entry));
      }
      return entries.size() < query.limit && (id < prefix || id.starts_with(prefix));
    }));
    if (entries.size() == query.limit) break;
  }
  return entries;
}

}  // namespace tally::google
