#include "store/google/roll_up.h"

#include <algorithm>

namespace tally::google {
namespace {

constexpr std::size_t kMaxLanes = 100;
// Roughly, of the request that rolls up one board.
constexpr std::size_t kFoldBytes = 1500U << 10U;

std::size_t FoldCost(const LaneEntry& entry) {
  constexpr std::size_t kBytesPerWrite = 450;
  std::size_t bytes = 0;
  for (const Posting& posting : entry.postings) {
    for (const std::string& key : posting.pending) bytes += kBytesPerWrite + 2 * key.size();
  }
  return bytes;
}

bool IsBehind(const Ledger& ledger) {
  std::size_t bytes = 0;
  for (const Lane& lane : ledger.lanes) {
    for (const LaneEntry& entry : lane.entries) bytes += FoldCost(entry);
  }
  return bytes > kFoldBytes;
}

// Takes the oldest entries of each lane in turn.
std::vector<LaneEntry> TakeEntries(Ledger& ledger) {
  std::vector<LaneEntry> taken;
  for (std::size_t bytes = 0; bytes < kFoldBytes && !ledger.all_folded();) {
    for (std::size_t index = 0; index < ledger.lanes.size() && bytes < kFoldBytes; ++index) {
      std::vector<LaneEntry>& entries = ledger.lanes[index].entries;
      if (entries.empty()) continue;
      bytes += FoldCost(entries.front());
      ledger.head.folded[index] = entries.front().sequence;
      taken.push_back(std::move(entries.front()));
      entries.erase(entries.begin());
    }
  }
  return taken;
}

// Its commit came so long after its time that polls may have passed it by.
bool CameLate(Draft& draft, const Head& head) {
  const Document* stored = draft.view().Find(draft.context().layout.HeadOf(head.board));
  return stored != nullptr && !head.news.empty() && stored->updated - head.time > kPollOverlap;
}

// How long until the board's next roll-up is due, or nothing if it needs none.
std::optional<absl::Duration> TimeToRollUp(Draft& draft, const Ledger& ledger) {
  const Head& head = ledger.head;
  if (head.open_lanes == 0 && !CameLate(draft, head)) return std::nullopt;
  const absl::Duration rest = draft.context().rest;
  const absl::Duration age = draft.view().Age(draft.context().layout.HeadOf(head.board));
  if (head.paused_until > draft.view().time()) return rest / 2 + absl::Milliseconds(10);
  return IsBehind(ledger) ? absl::ZeroDuration() : std::max(rest - age, absl::ZeroDuration());
}

// Gives when the next one is due.
absl::StatusOr<std::optional<absl::Duration>> RollUpBoard(Draft& draft, Ledger& ledger,
                                                          RollUpOptions options) {
  const Context& context = draft.context();
  Head& head = ledger.head;
  absl::Duration youngest = absl::InfiniteDuration();
  absl::Duration oldest = absl::ZeroDuration();
  for (std::size_t lane = 0; lane < head.open_lanes; ++lane) {
    const absl::Duration age = draft.view().Age(context.layout.LaneOf(head.board, lane));
    youngest = std::min(youngest, age);
    oldest = std::max(oldest, age);
  }
  if (options.overtakes) youngest = absl::ZeroDuration();
  const bool quiet = youngest >= context.rest;
  if (ledger.all_folded() && !quiet) return std::optional(context.rest - youngest);

  if (!ledger.all_folded()) {
    TALLY_ASSIGN_OR_RETURN(ChangedKeys changed, Fold(draft, ledger, options.wary));
    head.Announce(draft.view().time(), std::move(changed));
  }
  if (quiet && ledger.all_folded()) {
    // Rewriting the lanes fails any batch that still takes them for open.
    for (std::size_t lane = 0; lane < head.open_lanes; ++lane) draft.WriteLane(ledger, lane, 0);
    head.open_lanes = 0;
  } else if (oldest < context.rest * 0.8) {
    OpenLanes(head, std::min(head.open_lanes + kLanesPerServer, kMaxLanes));
  }
  head.counted = false;
  TALLY_RETURN_IF_ERROR(draft.WriteHead(head, 0));
  if (head.open_lanes == 0) return std::optional<absl::Duration>();
  return std::optional(ledger.all_folded() ? context.rest : absl::ZeroDuration());
}

}  // namespace

void OpenLanes(Head& head, std::size_t count) {
  head.open_lanes = count;
  head.folded.resize(std::max(head.folded.size(), count));
}

absl::StatusOr<ChangedKeys> Fold(Draft& draft, Ledger& ledger, bool wary) {
  Head& head = ledger.head;
  ChangedKeys changed;
  std::map<std::pair<Generation, std::string>, Posting> sets;
  for (const LaneEntry& entry : TakeEntries(ledger)) {
    changed.Add(entry.changed);
    for (const Posting& posting : entry.postings) {
      Posting& all = sets.try_emplace({posting.generation, posting.period},
                                      Posting{posting.generation, posting.period})
                         .first->second;
      all.added = all.added + posting.added;
      all.pending.insert(all.pending.end(), posting.pending.begin(), posting.pending.end());
    }
  }
  // Wanted first, so that all the sets are fetched together.
  for (const auto& [name, posting] : sets) {
    const SetName set = head.SetOf(posting.generation, posting.period);
    TALLY_ASSIGN_OR_RETURN(const SetLayout* layout, draft.LayoutOf(set));
    draft.WantSummary(set);
    for (const std::string& key : posting.pending) draft.CounterOf(*layout, key);
  }
  for (const auto& [name, posting] : sets) {
    TALLY_RETURN_IF_ERROR(RollUpKeys(draft, head, head.SetOf(posting.generation, posting.period),
                                     posting.pending, wary));
    draft.Post(head, posting);
  }
  return changed;
}

absl::Status RollUpKeys(Draft& draft, Head& head, const SetName& set,
                        std::span<const std::string> keys, bool wary) {
  TALLY_ASSIGN_OR_RETURN(const SetLayout* layout, draft.LayoutOf(set));
  draft.WantSummary(set);
  for (const std::string& key : keys) draft.CounterOf(*layout, key);
  TALLY_RETURN_IF_ERROR(draft.Load());
  Posting posting = {set.generation, set.period};
  for (const std::string& key : keys) {
    posting.added.size += draft.CounterOf(*layout, key).RollUp(draft.writes(), wary);
  }
  draft.Post(head, posting);
  return absl::OkStatus();
}

absl::StatusOr<std::vector<Remainder>> RollUp(const Context& context,
                                              std::span<const std::string> boards,
                                              RollUpOptions options) {
  Draft draft(context);
  for (const std::string& board : boards) draft.LedgerOf(board);
  TALLY_RETURN_IF_ERROR(draft.Load());

  std::vector<Remainder> remainders;
  bool due = options.at_once;
  for (const std::string& board : boards) {
    const Ledger& ledger = draft.LedgerOf(board);
    remainders.push_back({TimeToRollUp(draft, ledger), ledger.head.has_chores()});
    due |= remainders.back().next_roll_up == absl::ZeroDuration();
  }
  if (!due) return remainders;

  for (std::size_t i = 0; i < boards.size(); ++i) {
    Ledger& ledger = draft.LedgerOf(boards[i]);
    if (!remainders[i].next_roll_up || ledger.head.paused_until > draft.view().time()) continue;
    remainders[i].rolled_up = !ledger.all_folded();
    TALLY_ASSIGN_OR_RETURN(remainders[i].next_roll_up, RollUpBoard(draft, ledger, options));
  }
  const std::vector<Write> writes = draft.writes().Take();
  if (!writes.empty()) TALLY_RETURN_IF_ERROR(AsStatus(context.database.Commit(writes)));
  return remainders;
}

}  // namespace tally::google
