// Marks as documents: one each, named by a digest.
#pragma once

#include <array>
#include <optional>

#include "store/google/context.h"
#include "store/google/view.h"

namespace tally::google {

// The kinds that belong to a generation of a board.
inline constexpr auto kGenerationMarks =
    std::to_array({MarkKind::kKey, MarkKind::kTitle, MarkKind::kId, MarkKind::kGift});

Path MarkPath(const Layout& layout, const MarkName& name);
std::optional<Mark> DecodeMark(const Document* document);
// Applied only if the mark is as the view shows it.
void WriteMark(const Layout& layout, const MarkChange& change, const View& view, Writes& writes);

absl::StatusOr<MarkPage> ScanMarksAt(const Context& context, const MarkQuery& query,
                                     Moment& moment);

// Deletes some expired marks of one kind and generation. Gives whether it found any.
absl::StatusOr<bool> SweepMarks(const Context& context, const MarkName& like);

}  // namespace tally::google
