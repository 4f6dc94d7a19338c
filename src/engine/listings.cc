#include "engine/listings.h"

#include <algorithm>

#include "core/board.h"
#include "core/token.h"

namespace tally {
namespace {

absl::StatusOr<std::vector<StoredMark>> EveryMark(Store& store, MarkKind kind) {
  std::vector<StoredMark> marks;
  MarkQuery query{.kind = kind, .limit = kMaxItems};
  do {
    TALLY_ASSIGN_OR_RETURN(MarkPage page, store.ScanMarks(query));
    std::ranges::move(page.marks, std::back_inserter(marks));
    query.cursor = std::move(page.cursor);
  } while (!query.cursor.empty());
  std::ranges::sort(marks, {}, &StoredMark::name);
  return marks;
}

}  // namespace

absl::StatusOr<BoardList> ListEveryBoard(Store& store, const Admission& admission) {
  TALLY_ASSIGN_OR_RETURN(const auto marks, EveryMark(store, MarkKind::kBoard));
  BoardList boards;
  std::vector<SetName> sets;
  std::vector<SummaryRead> summaries;
  for (const auto& [name, mark] : marks) {
    if (admission.role != Admission::Role::kRoot) {
      if (!RightsOn(admission.grants, name.board).Has(Right::kRead)) continue;
    }
    TALLY_ASSIGN_OR_RETURN(const Board board, DecodeBoard(name.board, mark.value));
    boards.push_back({.name = board.name, .settings_json = SettingsToJson(board.settings)});
    summaries.push_back({.set = static_cast<std::uint32_t>(sets.size())});
    sets.push_back(SetOf(board));
  }
  TALLY_RETURN_IF_ERROR(store.Read({.sets = sets, .summaries = summaries}));
  for (const SummaryRead& read : summaries) boards[read.set].summary = read.summary;
  return boards;
}

absl::StatusOr<TokenList> ListEveryToken(Store& store) {
  TALLY_ASSIGN_OR_RETURN(const auto marks, EveryMark(store, MarkKind::kToken));
  TokenList tokens;
  for (const auto& [name, mark] : marks) {
    TALLY_ASSIGN_OR_RETURN(const Token token, DecodeToken(name.key, mark.value));
    tokens.push_back(InfoOf(token));
  }
  return tokens;
}

}  // namespace tally
