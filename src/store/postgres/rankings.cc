#include "store/postgres/rankings.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "store/postgres/lookup.h"
#include "store/postgres/schema.h"
#include "store/postgres/session.h"

namespace tally::postgres {
namespace {

// A retired set loses its row in tally.sets at once, and its counters only by and by.
constexpr const char* kPageDown = R"(
  SELECT key, count FROM tally.counters
  WHERE set_id = (SELECT id FROM tally.sets WHERE id = $1) AND (count, key) < ($2, $3)
  ORDER BY count DESC, key DESC OFFSET $4 LIMIT $5)";

constexpr const char* kPageUp = R"(
  SELECT key, count FROM tally.counters
  WHERE set_id = (SELECT id FROM tally.sets WHERE id = $1) AND (count, key) > ($2, $3)
  ORDER BY count, key OFFSET $4 LIMIT $5)";

constexpr const char* kCountGreater = R"(
  SELECT (SELECT count(*) FROM (SELECT FROM tally.counters
                                WHERE set_id = $1 AND count > q.low AND count <= q.high
                                ORDER BY count) span)
  FROM unnest($2, $3) q(low, high))";

// A plain equality would void the ORDER BY, and let the planner search by key instead.
constexpr const char* kCountTied = R"(
  SELECT (SELECT count(*) FROM (SELECT FROM tally.counters
                                WHERE set_id = $1 AND (count, key) > (q.count, q.key)
                                  AND count <= q.count
                                ORDER BY count) span)
  FROM unnest($2, $3) q(count, key))";

struct Standing {
  Entry entry;
  std::int64_t greater = 0;
  std::int64_t tied_ahead = 0;
};

// Counts only the stretch from each count to the next greater one, so that any number of entries
// cost little more than the deepest does. The script fills in the standings.
Script Placing(std::int64_t set_id, Ties ties, std::span<Standing> standings) {
  std::vector<Standing*> order;
  for (Standing& standing : standings) order.push_back(&standing);
  std::ranges::sort(order, std::greater(), [](const Standing* each) { return each->entry.count; });

  Array counts(Type::kBigint);
  Array ceilings(Type::kBigint);
  Array keys(Type::kText);
  Count ceiling = std::numeric_limits<Count>::max();
  for (const Standing* standing : order) {
    counts.Add(standing->entry.count);
    ceilings.Add(std::exchange(ceiling, standing->entry.count));
    keys.Add(standing->entry.key);
  }
  auto note_greater = [order, next = std::size_t{0},
                       sum = std::int64_t{0}](const Row& row) mutable {
    order[next++]->greater = sum += row.Number(0);
  };
  auto note_tied = [order, next = std::size_t{0}](const Row& row) mutable {
    order[next++]->tied_ahead = row.Number(0);
  };
  const Parameter floors = counts.Take();
  Script script = {{kCountGreater, {set_id, floors, ceilings.Take()}, note_greater}};
  if (ties != Ties::kShared)
    script.push_back({kCountTied, {set_id, floors, keys.Take()}, note_tied});
  return script;
}

class IndexedRanking final : public RankingView {
 public:
  IndexedRanking(Pool& pool, SetName set) : session_(pool, Access::kRead), set_(std::move(set)) {}

  absl::StatusOr<Page> ReadPage(const PageQuery& query) override {
    const Entry start = query.after.value_or(
        query.reverse ? Entry{"", std::numeric_limits<Count>::min()}
                      : Entry{PastEveryKey(), std::numeric_limits<Count>::max()});
    Page page;
    Script script = {
        {query.reverse ? kPageUp : kPageDown,
         {SetId(set_), start.count, start.key, query.skip, static_cast<std::int64_t>(query.limit)},
         [&](const Row& row) {
           page.entries.push_back({std::string(row.Text(0)), row.Number(1)});
         }}};
    if (!query.placed || (!query.after && query.skip == 0)) {
      TALLY_RETURN_IF_ERROR(EndRead(std::move(script)));
      return page;
    }
    TALLY_RETURN_IF_ERROR(session_.Run(std::move(script), kLongTimeout));
    if (page.entries.empty()) return page;
    Standing first = {.entry = page.entries.front()};
    TALLY_RETURN_IF_ERROR(EndRead(Placing(SetId(set_), Ties::kOrdered, {&first, 1})));
    page.above = first.greater;
    page.ahead = first.greater + first.tied_ahead;
    return page;
  }

  absl::Status ReadPositions(Ties ties, std::span<PositionRead> positions) override {
    std::vector<CounterRead> counters;
    for (const PositionRead& position : positions) counters.push_back({.key = position.key});
    std::vector<SummaryRead> summaries(ties == Ties::kReversed ? 1 : 0);
    TALLY_RETURN_IF_ERROR(session_.Run(LookingUp(counters, summaries)));

    std::vector<Standing> standings;
    for (const CounterRead& counter : counters) {
      if (counter.exists) standings.push_back({.entry = {std::string(counter.key), counter.count}});
    }
    TALLY_RETURN_IF_ERROR(EndRead(Placing(SetId(set_), ties, standings)));
    auto standing = standings.begin();
    for (std::size_t i = 0; i < positions.size(); ++i) {
      positions[i] = {counters[i].key, counters[i].exists, counters[i].count};
      if (!counters[i].exists) continue;
      const std::int64_t index = standing->greater + standing->tied_ahead;
      positions[i].ahead = summaries.empty() ? index : summaries[0].summary.size - 1 - index;
      ++standing;
    }
    return absl::OkStatus();
  }

  absl::Status ReadCounts(std::span<CounterRead> counters) override {
    return EndRead(LookingUp(counters, {}), kUsualTimeout);
  }

  absl::StatusOr<std::int64_t> ReadSize() override {
    SummaryRead read;
    TALLY_RETURN_IF_ERROR(EndRead(LookingUp({}, {&read, 1}), kUsualTimeout));
    return read.summary.size;
  }

  void EndWithNextRead() override { ending_ = true; }

 private:
  [[nodiscard]] Script LookingUp(std::span<CounterRead> counters,
                                 std::span<SummaryRead> summaries) const {
    Script script;
    AppendLookup({.sets = {&set_, 1}, .counters = counters, .summaries = summaries}, script);
    return script;
  }

  // The last round trip of a read.
  absl::Status EndRead(Script script, absl::Duration timeout = kLongTimeout) {
    return ending_ ? session_.Finish(std::move(script), timeout)
                   : session_.Run(std::move(script), timeout);
  }

  Session session_;
  const SetName set_;
  bool ending_ = false;
};

}  // namespace

std::unique_ptr<RankingView> OpenRanking(Pool& pool, const SetName& set) {
  return std::make_unique<IndexedRanking>(pool, set);
}

}  // namespace tally::postgres
