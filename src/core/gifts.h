// What users have given: the one mechanism behind likes, claps, undo, `mine` and erasing a user.
#pragma once

#include <string_view>

#include "core/step.h"

namespace tally {

// A user's gift to a counter, and the mark that keeps it.
struct HeldGift {
  MarkId mark = 0;
  Gift gift;  // Empty if there is none, or it has lapsed or been disowned.
};

// Includes what a merge that is still under way has yet to move.
HeldGift FindGift(Step& step, const Target& target, std::string_view subject);
void StoreGift(Step& step, const HeldGift& held);

// The windows that the board keeps now, as Gift::Part::units.
std::int64_t KeptUnits(const Settings& settings);
absl::Status AddToWindows(Step& step, std::string_view key, const Gift::Part& part);

// Takes `amount` of a gift back, from the days on which it was given, and no count below 0. Gives
// how far the all-time count fell.
absl::StatusOr<Count> TakeBack(Step& step, std::string_view key, Gift& gift, Count amount);

// Moves a user's gift from an alias to its counter. What the user gave to both beyond the limit is
// taken back.
absl::Status MoveGift(Step& step, std::string_view alias, std::string_view subject);

}  // namespace tally
