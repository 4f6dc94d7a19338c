#include "store/google/draft.h"

#include <utility>

namespace tally::google {

Ledger& Draft::LedgerOf(const std::string& board) {
  const auto [at, added] = ledgers_.try_emplace(board);
  if (added) {
    at->second.head.board = board;
    view_.Want(context_.layout.HeadOf(board));
    new_ledgers_.push_back(&at->second);
  }
  return at->second;
}

absl::StatusOr<const SetLayout*> Draft::LayoutOf(const SetName& set) {
  const std::tuple name(set.board, set.generation, set.period);
  if (const auto known = layouts_.find(name); known != layouts_.end()) return &known->second;
  TALLY_ASSIGN_OR_RETURN(SetLayout layout, SetLayout::Of(context_.layout, set));
  return &layouts_.emplace(name, std::move(layout)).first->second;
}

Counter& Draft::CounterOf(const SetLayout& layout, std::string_view key) {
  const auto [at, added] =
      counters_.try_emplace({&layout, std::string(key)}, layout, std::string(key), view_);
  if (added) new_counters_.push_back(&at->second);
  return at->second;
}

void Draft::WantSummary(const SetName& set) {
  view_.Want(set.period.empty() ? context_.layout.HeadOf(set.board) : PeriodPath(set));
}

absl::Status Draft::Load() {
  TALLY_RETURN_IF_ERROR(view_.Fetch());
  for (Ledger* ledger : new_ledgers_) {
    const std::string board = ledger->head.board;
    TALLY_ASSIGN_OR_RETURN(ledger->head, DecodeHead(view_.Find(context_.layout.HeadOf(board))));
    ledger->head.board = board;
    for (std::size_t lane = 0; lane < ledger->head.open_lanes; ++lane) {
      view_.Want(context_.layout.LaneOf(board, lane));
    }
  }
  for (Counter* counter : new_counters_) counter->WantShards();

  TALLY_RETURN_IF_ERROR(view_.Fetch());
  for (Ledger* ledger : std::exchange(new_ledgers_, {})) TALLY_RETURN_IF_ERROR(LoadLanes(*ledger));
  std::vector<Counter*> adopting;
  for (Counter* counter : std::exchange(new_counters_, {})) {
    counter->Conclude();
    if (!HasExtension(counter->layout().set())) continue;
    counter->WantExtensionShards();
    adopting.push_back(counter);
  }

  TALLY_RETURN_IF_ERROR(view_.Fetch());
  for (Counter* counter : adopting) counter->Conclude();
  return absl::OkStatus();
}

absl::Status Draft::LoadLanes(Ledger& ledger) {
  for (std::size_t index = 0; index < ledger.head.open_lanes; ++index) {
    TALLY_ASSIGN_OR_RETURN(
        Lane lane, DecodeLane(view_.Find(context_.layout.LaneOf(ledger.head.board, index))));
    std::erase_if(lane.entries, [&](const LaneEntry& entry) {
      return entry.sequence <= ledger.head.folded[index];
    });
    ledger.lanes.push_back(std::move(lane));
  }
  return absl::OkStatus();
}

bool Draft::HasExtension(const SetName& set) const {
  const auto ledger = ledgers_.find(set.board);
  if (!set.period.empty() || ledger == ledgers_.end()) return false;
  const auto state = ledger->second.head.generations.find(set.generation);
  return state != ledger->second.head.generations.end() && state->second.extension;
}

absl::StatusOr<Summary> Draft::SummaryOf(const SetName& set) {
  Summary summary;
  if (set.period.empty()) {
    TALLY_ASSIGN_OR_RETURN(Head head, DecodeHead(view_.Find(context_.layout.HeadOf(set.board))));
    summary = head.generations[set.generation].summary;
  } else {
    summary = DecodePeriod(view_.Find(PeriodPath(set)));
  }
  const auto ledger = ledgers_.find(set.board);
  if (ledger == ledgers_.end()) return summary;
  return summary + ledger->second.Unfolded(set.generation, set.period);
}

absl::StatusOr<std::vector<std::string>> Draft::PeriodsOf(const std::string& board,
                                                          Generation generation) {
  const Ledger& ledger = LedgerOf(board);
  const Collection stored = context_.layout.Periods(board, generation);
  view_.WantChildren(stored.parent, stored.name);
  TALLY_RETURN_IF_ERROR(Load());

  std::set<std::string> periods;
  for (const Document* document : view_.Children(stored.parent, stored.name)) {
    periods.insert(document->path.steps.back().id);
  }
  for (const Lane& lane : ledger.lanes) {
    for (const LaneEntry& entry : lane.entries) {
      for (const Posting& posting : entry.postings) {
        if (posting.generation == generation) periods.insert(posting.period);
      }
    }
  }
  periods.erase("");
  return std::vector(periods.begin(), periods.end());
}

void Draft::Post(Head& head, const Posting& posting) {
  if (posting.period.empty()) {
    Summary& summary = head.generations[posting.generation].summary;
    summary = summary + posting.added;
    if (posting.added.total != 0) ShowTotal(head, posting.generation);
    return;
  }
  const Path path = PeriodPath(head.SetOf(posting.generation, posting.period));
  Summary& summary = periods_.try_emplace(path, DecodePeriod(view_.Find(path))).first->second;
  summary = summary + posting.added;
  EncodePeriod(summary, writes_.Always(path));
}

void Draft::ShowTotal(const Head& head, Generation generation) {
  changed_totals_.emplace(head.board, generation);
}

absl::Status Draft::WriteHead(Head& head, std::int64_t id) {
  head.log.Append(id);
  head.time = view_.time();
  Encode(head, writes_.IfUnchanged(context_.layout.HeadOf(head.board)));

  // The head's precondition is what keeps an older total from overwriting a newer one.
  for (const auto& [generation, state] : head.generations) {
    if (!changed_totals_.contains({head.board, generation}) || state.partly_counted) continue;
    TALLY_ASSIGN_OR_RETURN(const SetLayout layout,
                           SetLayout::Of(context_.layout, head.SetOf(generation)));
    if (!layout.total_document()) continue;
    writes_.Always(*layout.total_document()).fields[layout.total_field()] =
        Value::Integer(state.summary.total);
  }
  return absl::OkStatus();
}

void Draft::WriteLane(Ledger& ledger, std::size_t lane, std::int64_t id) {
  ledger.lanes[lane].log.Append(id);
  Encode(ledger.lanes[lane], writes_.IfUnchanged(context_.layout.LaneOf(ledger.head.board, lane)));
}

Path Draft::PeriodPath(const SetName& set) const {
  return context_.layout.Periods(set.board, set.generation).At(set.period);
}

CommitResult AmendHead(const Context& context, const std::string& board, std::int64_t id,
                       const std::function<bool(Draft&, Head&)>& change) {
  Draft draft(context);
  Head& head = draft.LedgerOf(board).head;
  absl::Status status = draft.Load();
  if (status.ok() && !change(draft, head)) return {};
  head.counted = false;
  if (status.ok()) status = draft.WriteHead(head, id);
  return status.ok() ? draft.Commit() : CommitResult{Outcome::kRejected, status};
}

absl::Status AsStatus(const CommitResult& result) {
  if (result.outcome == Outcome::kApplied) return absl::OkStatus();
  if (result.outcome == Outcome::kRejected) return result.cause;
  return Error(ErrorCode::kCountChanged, "the database is busy with other writes: {}",
               MessageOf(result.cause));
}

}  // namespace tally::google
