#include "store/google/snapshot.h"

#include <utility>

#include "store/google/census.h"
#include "store/google/draft.h"
#include "store/google/marks.h"

namespace tally::google {
namespace {

constexpr std::size_t kSnapshotPage = 1000;
// Heads and boards' marks can be large.
constexpr std::size_t kBoardsPerPage = 100;

absl::Status SendMarks(const Context& context, MarkQuery query, Moment& moment,
                       const SnapshotSink& sink) {
  query.limit = query.kind == MarkKind::kBoard ? kBoardsPerPage : kSnapshotPage;
  do {
    TALLY_ASSIGN_OR_RETURN(MarkPage page, ScanMarksAt(context, query, moment));
    for (const StoredMark& mark : page.marks) TALLY_RETURN_IF_ERROR(sink.mark(mark));
    query.cursor = std::move(page.cursor);
  } while (!query.cursor.empty());
  return absl::OkStatus();
}

absl::Status SendCounters(const Context& context, const SetName& set, bool extension,
                          Moment& moment, const SnapshotSink& sink) {
  TALLY_ASSIGN_OR_RETURN(const SetLayout layout, SetLayout::Of(context.layout, set));
  std::vector<Entry> entries;
  const auto flush = [&] {
    const std::vector<Entry> full = std::exchange(entries, {});
    return full.empty() ? absl::OkStatus() : sink.counters(set, full);
  };
  const auto add = [&](const std::string& key, const Reading& reading) {
    if (reading.exists) entries.push_back({key, reading.count});
    return entries.size() < kSnapshotPage ? absl::OkStatus() : flush();
  };
  TALLY_RETURN_IF_ERROR(
      TakeCensus(context.database, layout, moment, {.extension = extension}, add).status());
  return flush();
}

absl::Status SendBoard(const Context& context, const Head& head, Moment& moment,
                       const SnapshotSink& sink) {
  for (const auto& [generation, state] : head.generations) {
    if (state.retired) continue;
    for (const MarkKind kind : kGenerationMarks) {
      TALLY_RETURN_IF_ERROR(SendMarks(context, {kind, head.board, generation}, moment, sink));
    }
    TALLY_ASSIGN_OR_RETURN(std::vector<std::string> periods,
                           Draft(context, moment).PeriodsOf(head.board, generation));
    periods.insert(periods.begin(), "");
    for (const std::string& period : periods) {
      TALLY_RETURN_IF_ERROR(
          SendCounters(context, head.SetOf(generation, period), state.extension, moment, sink));
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status TakeSnapshot(const Context& context, const SnapshotSink& sink) {
  Moment moment;
  TALLY_RETURN_IF_ERROR(SendMarks(context, {.kind = MarkKind::kBoard}, moment, sink));
  TALLY_RETURN_IF_ERROR(SendMarks(context, {.kind = MarkKind::kToken}, moment, sink));
  return context.database.Walk({.from = context.layout.Heads(), .limit = kBoardsPerPage}, moment,
                               [&](const Document& document) -> absl::StatusOr<bool> {
                                 TALLY_ASSIGN_OR_RETURN(const Head head, DecodeHead(&document));
                                 TALLY_RETURN_IF_ERROR(SendBoard(context, head, moment, sink));
                                 return true;
                               });
}

}  // namespace tally::google
