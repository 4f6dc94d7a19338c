#include "store/google/mapping.h"

#include "core/key.h"
#include "store/google/roll_up.h"

namespace tally::google {
namespace {

constexpr std::size_t kKeysAdoptedAtOnce = 300;

// Whether one's total or counters are on the same fields as the other's total or counters.
bool Overlap(const SetLayout& a, const SetLayout& b) {
  const auto total_among = [](const SetLayout& one, const SetLayout& other) {
    return one.total_document() && other.placed() && other.KeyOf({.path = *one.total_document()});
  };
  return a.total_field() == b.total_field() &&
         ((a.placed() && a.placed() == b.placed()) ||
          (a.total_document() && a.total_document() == b.total_document()) || total_among(a, b) ||
          total_among(b, a));
}

absl::Status CheckNoOtherOwner(Draft& draft, const SetLayout& layout) {
  const Context& context = draft.context();
  const auto check = [&](const Document& document) -> absl::StatusOr<bool> {
    TALLY_ASSIGN_OR_RETURN(const Head head, DecodeHead(&document));
    for (const auto& [generation, state] : head.generations) {
      if (state.retired || head.board == layout.set().board) continue;
      TALLY_ASSIGN_OR_RETURN(const SetLayout other,
                             SetLayout::Of(context.layout, head.SetOf(generation)));
      if (!Overlap(layout, other)) continue;
      return Error(ErrorCode::kInvalid,
                   "the board {} already owns the field {} of these documents; choose another "
                   "field, or delete that board",
                   head.board, Quote(state.placement.field));
    }
    return true;
  };
  return context.database.Walk({.from = context.layout.Heads(), .limit = 300},
                               draft.view().moment(), check);
}

absl::Status CheckTotalDocument(Draft& draft, const SetLayout& layout) {
  if (!layout.total_document()) return absl::OkStatus();
  draft.view().Want(*layout.total_document());
  TALLY_RETURN_IF_ERROR(draft.view().Fetch());
  const Document* document = draft.view().Find(*layout.total_document());
  return document == nullptr ? absl::OkStatus() : CheckField(*document, layout.total_field());
}

}  // namespace

absl::StatusOr<SetCensus> CountForMapping(Draft& draft, const SetName& set) {
  TALLY_ASSIGN_OR_RETURN(const SetLayout* layout, draft.LayoutOf(set));
  return SumUp(draft.context().database, *layout, draft.view().moment(),
               {.max_documents = draft.context().mapping_reads});
}

absl::Status Place(Draft& draft, Ledger& ledger, Generation generation, const Placement& placement,
                   const SetCensus* census) {
  Head& head = ledger.head;
  const bool is_new = !head.generations.contains(generation);
  GenerationState& state = head.generations[generation];
  state.placement = placement;
  const SetName set = head.SetOf(generation);
  TALLY_ASSIGN_OR_RETURN(const SetLayout layout, SetLayout::Of(draft.context().layout, set));
  if (!layout.placed() && !layout.total_document()) return absl::OkStatus();
  TALLY_RETURN_IF_ERROR(CheckNoOtherOwner(draft, layout));
  TALLY_RETURN_IF_ERROR(CheckTotalDocument(draft, layout));
  draft.ShowTotal(head, generation);
  if (!layout.placed()) return absl::OkStatus();

  // Which documents are counters also depends on total_document and create_documents.
  state.owes_recount = true;
  if (!is_new) return absl::OkStatus();
  state.partly_counted = census == nullptr || !census->findings.complete;
  if (census == nullptr) return absl::OkStatus();
  state.summary = census->summary;
  state.strangers = census->findings.strangers;
  state.extension = census->findings.extension;
  if (state.partly_counted || census->out_of_step.size() > kKeysAdoptedAtOnce) {
    return absl::OkStatus();
  }
  state.owes_recount = false;
  state.counted_until = draft.view().time();
  return RollUpKeys(draft, head, set, census->out_of_step, false);
}

}  // namespace tally::google
