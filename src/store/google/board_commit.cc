#include "store/google/board_commit.h"

#include <algorithm>

#include "core/board.h"
#include "store/google/mapping.h"
#include "store/google/marks.h"
#include "store/google/roll_up.h"

namespace tally::google {
namespace {

// With its changed keys and the escapes of JSON, a lane then stays under a document's 1 MiB.
constexpr std::size_t kMaxLaneBytes = 300U << 10U;

class BoardPlanner {
 public:
  BoardPlanner(Draft& draft, const Batch& batch, const BoardCommit& commit)
      : draft_(draft),
        context_(draft.context()),
        batch_(batch),
        commit_(commit),
        board_(commit.claim.board),
        ledger_(draft.LedgerOf(board_)),
        head_(ledger_.head) {}

  absl::StatusOr<std::optional<Carrier>> Plan() {
    for (const Retirement& retirement : batch_.retirements) {
      if (retirement.board == board_) retired_.insert(retirement.generation);
    }
    // What the lanes owe to an app's documents is paid before the board lets go of them.
    const bool folds = !retired_.empty() && !ledger_.all_folded();
    if (folds) {
      TALLY_RETURN_IF_ERROR(Fold(draft_, ledger_, true).status());
      if (!ledger_.all_folded()) return std::optional<Carrier>();
    }
    const std::map<Generation, Placement> placements = NewPlacements();
    for (const auto& [generation, placement] : placements) {
      const auto census = commit_.censuses.find(generation);
      const bool current = !folds && census != commit_.censuses.end();
      TALLY_RETURN_IF_ERROR(
          Place(draft_, ledger_, generation, placement, current ? &census->second : nullptr));
    }

    if (!exclusive() && placements.empty()) lane_ = ChooseLane();
    TALLY_RETURN_IF_ERROR(PlanCounters());
    PlanMarks();
    if (lane_) return std::optional(ThroughLane());
    TALLY_ASSIGN_OR_RETURN(Carrier carrier, ThroughHead());
    return std::optional(std::move(carrier));
  }

 private:
  // Tokens change too seldom to need lanes.
  [[nodiscard]] bool exclusive() const { return commit_.claim.exclusive || board_.empty(); }

  [[nodiscard]] bool IsLive(const std::string& board, Generation generation) const {
    return board == board_ && !retired_.contains(generation);
  }

  // The head knows every generation and its placement, so a roll-up or snapshot needs nothing else.
  [[nodiscard]] std::map<Generation, Placement> NewPlacements() const {
    std::map<Generation, Placement> placements;
    const auto mention = [&](const std::string& board, Generation generation) {
      if (IsLive(board, generation) && generation != 0 && !head_.generations.contains(generation)) {
        placements.try_emplace(generation);
      }
    };
    for (const SummaryChange& change : batch_.summaries) {
      const SetName& set = batch_.sets[change.set];
      mention(set.board, set.generation);
      if (set.placement && placements.contains(set.generation) && set.board == board_) {
        placements[set.generation] = *set.placement;
      }
    }
    for (const MarkChange& change : batch_.marks) {
      mention(change.name.board, change.name.generation);
      if (change.name != BoardMarkName(board_) || !change.mark) continue;
      const absl::StatusOr<Board> board = DecodeBoard(board_, change.mark->value);
      if (!board.ok()) continue;
      const auto known = head_.generations.find(board->generation);
      if (known == head_.generations.end() ||
          known->second.placement != board->settings.placement) {
        placements[board->generation] = board->settings.placement;
      }
    }
    return placements;
  }

  // Any that has had its rest, so that servers seldom pick the same; failing that, the oldest.
  [[nodiscard]] std::optional<std::size_t> ChooseLane() const {
    if (ledger_.lanes.empty()) return std::nullopt;
    const std::size_t first = context_.environment.random() % ledger_.lanes.size();
    std::size_t best = first;
    for (std::size_t i = 0; i < ledger_.lanes.size() && AgeOfLane(best) < context_.rest; ++i) {
      if (AgeOfLane(i) > AgeOfLane(best)) best = i;
    }

    std::size_t bytes = 0;
    for (const CounterChange& change : batch_.counters) bytes += change.key.size() + 3;
    for (const LaneEntry& entry : ledger_.lanes[best].entries) {
      bytes += entry.changed.bytes;
      for (const Posting& posting : entry.postings) {
        bytes += 128;
        for (const std::string& key : posting.pending) bytes += key.size() + 3;
      }
    }
    return bytes <= kMaxLaneBytes ? std::optional(best) : std::nullopt;
  }

  [[nodiscard]] absl::Duration AgeOfLane(std::size_t lane) const {
    return draft_.view().Age(context_.layout.LaneOf(board_, lane));
  }

  Posting& PostingOf(std::uint32_t index) {
    const SetName& set = batch_.sets[index];
    return postings_.try_emplace(index, Posting{set.generation, set.period}).first->second;
  }

  absl::Status PlanCounters() {
    for (const SummaryChange& change : batch_.summaries) {
      if (!IsLive(batch_.sets[change.set].board, batch_.sets[change.set].generation)) continue;
      PostingOf(change.set).added.total = WrapSubtract(change.after.total, change.before.total);
    }
    for (const CounterChange& change : batch_.counters) {
      const SetName& set = batch_.sets[change.set];
      if (!IsLive(set.board, set.generation)) continue;
      TALLY_ASSIGN_OR_RETURN(const SetLayout* layout, draft_.LayoutOf(set));
      Counter& counter = draft_.CounterOf(*layout, change.key);
      if (change.kind == CounterChange::Kind::kRemove && !counter.reading().exists) continue;
      TALLY_RETURN_IF_ERROR(counter.reading().refusal);
      PlanCounter(counter, change, PostingOf(change.set));
      if (set.period.empty()) changed_.Add(std::string(change.key));
    }
    return absl::OkStatus();
  }

  void PlanCounter(Counter& counter, const CounterChange& change, Posting& posting) {
    const Count amount = WrapSubtract(change.after, change.before);
    const bool adds_nothing = change.kind == CounterChange::Kind::kAdd && amount == 0;
    if (adds_nothing && (change.existed || !posting.period.empty())) return;
    posting.added =
        posting.added + counter.BroughtInSince(head_.generations[posting.generation].counted_until);

    Writes& writes = draft_.writes();
    if (change.kind == CounterChange::Kind::kRemove) {
      posting.added.size += counter.Remove(writes);
      return;
    }
    if (change.kind == CounterChange::Kind::kAssign) {
      posting.added.size += counter.Assign(writes, change.after);
      return;
    }

    const bool cold = !lane_ || counter.IsCold(change.after, context_.rest);
    // Through a lane, a roll-up may have come between the read and this commit. Only a document
    // that was in step is sure to be no further behind than the lanes say.
    if (lane_ && (!cold || !counter.reading().in_step)) posting.pending.emplace_back(change.key);
    if (cold) {
      posting.added.size += counter.Add(writes, amount);
    } else {
      counter.AddToShard(writes, amount, *lane_, head_.open_lanes);
    }
  }

  void PlanMarks() {
    for (const MarkChange& change : batch_.marks) {
      if (!IsLive(change.name.board, change.name.generation)) continue;
      WriteMark(context_.layout, change, draft_.view(), draft_.writes());
      if (change.name.kind == MarkKind::kBoard || change.name.kind == MarkKind::kKey) {
        changed_.AddAll();
      }
    }
  }

  Carrier ThroughLane() {
    Lane& lane = ledger_.lanes[*lane_];
    Carrier carrier = {context_.layout.LaneOf(board_, *lane_), lane.log};
    LaneEntry& entry = lane.entries.emplace_back(
        LaneEntry{.sequence = lane.log.sequence + 1, .changed = std::move(changed_)});
    for (auto& [index, posting] : postings_) entry.postings.push_back(std::move(posting));
    draft_.WriteLane(ledger_, *lane_, commit_.batch_id);
    return carrier;
  }

  absl::StatusOr<Carrier> ThroughHead() {
    Carrier carrier = {context_.layout.HeadOf(board_), head_.log};
    for (const auto& [index, posting] : postings_) draft_.Post(head_, posting);
    for (const Generation generation : retired_) {
      changed_.AddAll();
      // One that the head never knew holds nothing to reclaim.
      if (!head_.generations.contains(generation)) continue;
      GenerationState& state = head_.generations[generation];
      state.retired = true;
      if (state.summary != Summary()) state.kept_until = draft_.view().time() + kRetiredKept;
      state.owes_recount = false;
    }
    if (exclusive()) {
      for (std::size_t lane = 0; lane < ledger_.lanes.size(); ++lane) {
        draft_.WriteLane(ledger_, lane, 0);
      }
      head_.paused_until = absl::UnixEpoch();
    } else if (head_.open_lanes == 0 &&
               (commit_.hurried ||
                (head_.counted && draft_.view().Age(carrier.path) < context_.rest))) {
      OpenLanes(head_, kLanesPerServer);
    }
    head_.counted = !exclusive();
    head_.Announce(draft_.view().time(), std::move(changed_));
    TALLY_RETURN_IF_ERROR(draft_.WriteHead(head_, commit_.batch_id));
    return carrier;
  }

  Draft& draft_;
  const Context& context_;
  const Batch& batch_;
  const BoardCommit& commit_;
  const std::string& board_;
  Ledger& ledger_;
  Head& head_;

  std::set<Generation> retired_;
  std::optional<std::size_t> lane_;
  std::map<std::uint32_t, Posting> postings_;
  ChangedKeys changed_;
};

}  // namespace

absl::StatusOr<std::optional<Carrier>> PlanBoard(Draft& draft, const Batch& batch,
                                                 const BoardCommit& commit) {
  return BoardPlanner(draft, batch, commit).Plan();
}

}  // namespace tally::google
