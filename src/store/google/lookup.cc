#include "store/google/lookup.h"

#include <algorithm>
#include <deque>
#include <limits>

#include "store/google/marks.h"

namespace tally::google {
namespace {

void WantRecords(Draft& draft, const Lookup& lookup) {
  for (const SummaryRead& read : lookup.summaries) draft.WantSummary(lookup.sets[read.set]);
  for (const MarkRead& read : lookup.marks) {
    draft.view().Want(MarkPath(draft.context().layout, read.name));
  }
}

absl::Status AnswerRecords(Draft& draft, const Lookup& lookup) {
  for (SummaryRead& read : lookup.summaries) {
    TALLY_ASSIGN_OR_RETURN(read.summary, draft.SummaryOf(lookup.sets[read.set]));
    // Tally may have deleted counters that an app made, and that no recount has seen.
    read.summary.size = std::max<std::int64_t>(read.summary.size, 0);
  }
  for (MarkRead& read : lookup.marks) {
    read.mark = DecodeMark(draft.view().Find(MarkPath(draft.context().layout, read.name)));
  }
  for (PeriodsRead& read : lookup.periods) {
    TALLY_ASSIGN_OR_RETURN(read.periods, draft.PeriodsOf(read.board, read.generation));
  }
  return absl::OkStatus();
}

void Answer(CounterRead& read, const Reading& reading) {
  read.exists = reading.exists;
  read.count = reading.count;
  read.refusal = reading.refusal;
}

// An app may have given a counter a hundred shards. The database adds them up for one billed read.
absl::Status ConcludeBySums(Draft& draft, std::span<Counter* const> counters) {
  std::vector<Query> queries;
  for (const Counter* counter : counters) {
    const std::string field(counter->layout().field());
    const Value least = Value::Integer(std::numeric_limits<Count>::min());
    queries.push_back({.from = {*counter->document(), kOpenShards},
                       .filters = {{field, Filter::Is::kAtLeast, least}},
                       .field = field});
  }
  TALLY_ASSIGN_OR_RETURN(const std::vector<Aggregate> sums,
                         draft.context().database.Count(queries, draft.view().moment()));
  for (std::size_t i = 0; i < sums.size(); ++i) {
    if (sums[i].count > 0 && !sums[i].sum) counters[i]->WantShards();
  }
  TALLY_RETURN_IF_ERROR(draft.view().Fetch());
  for (std::size_t i = 0; i < sums.size(); ++i) {
    if (sums[i].count > 0 && !sums[i].sum) {
      counters[i]->Conclude();
    } else {
      counters[i]->Conclude(sums[i].count > 0 ? sums[i].sum : std::nullopt);
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status LookUpToWrite(Draft& draft, const Lookup& lookup) {
  WantRecords(draft, lookup);
  std::vector<const Counter*> counters;
  for (const CounterRead& read : lookup.counters) {
    TALLY_ASSIGN_OR_RETURN(const SetLayout* layout, draft.LayoutOf(lookup.sets[read.set]));
    counters.push_back(&draft.CounterOf(*layout, read.key));
  }
  TALLY_RETURN_IF_ERROR(draft.Load());
  for (std::size_t i = 0; i < counters.size(); ++i) {
    Answer(lookup.counters[i], counters[i]->reading());
  }
  return AnswerRecords(draft, lookup);
}

absl::Status LookUpToRead(const Context& context, const Lookup& lookup) {
  Draft draft(context);
  WantRecords(draft, lookup);
  std::deque<Counter> counters;
  for (const CounterRead& read : lookup.counters) {
    TALLY_ASSIGN_OR_RETURN(const SetLayout* layout, draft.LayoutOf(lookup.sets[read.set]));
    counters.emplace_back(*layout, std::string(read.key), draft.view());
  }
  TALLY_RETURN_IF_ERROR(draft.view().Fetch());

  std::vector<Counter*> summed;
  std::vector<Counter*> listed;
  for (Counter& counter : counters) {
    const bool open = counter.layout().has_open_shards() && counter.is_countable();
    (open ? summed : listed).push_back(&counter);
    if (!open) counter.WantShards();
  }
  TALLY_RETURN_IF_ERROR(draft.view().Fetch());
  for (Counter* counter : listed) counter->Conclude();
  TALLY_RETURN_IF_ERROR(ConcludeBySums(draft, summed));
  for (std::size_t i = 0; i < counters.size(); ++i) {
    Answer(lookup.counters[i], counters[i].reading());
  }
  return AnswerRecords(draft, lookup);
}

}  // namespace tally::google
