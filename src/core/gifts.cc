#include "core/gifts.h"

#include <algorithm>
#include <array>
#include <limits>

namespace tally {
namespace {

constexpr std::int64_t kMsPerSecond = 1000;
// In the order of their bits.
constexpr auto kCalendarUnits = std::to_array(
    {Window::Unit::kDay, Window::Unit::kWeek, Window::Unit::kMonth, Window::Unit::kYear});

// When the gift's limit starts afresh, if it ever does.
std::optional<std::int64_t> LapseMs(const Settings& settings, const Gift& gift) {
  if (!settings.user_limit || !settings.user_limit_seconds) return std::nullopt;
  return gift.since_ms + *settings.user_limit_seconds * kMsPerSecond;
}

HeldGift ReadGift(Step& step, const Target& target, std::string_view subject) {
  const std::int64_t now_ms = absl::ToUnixMillis(step.facts.now);
  HeldGift held{.mark = step.Open(MarkKind::kGift, target.key, subject),
                .gift = {.key_generation = target.generation, .since_ms = now_ms}};
  if (const Mark* mark = step.Live(held.mark)) {
    Gift gift = DecodeGift(mark->value);
    const std::optional<std::int64_t> lapse_ms = LapseMs(step.settings(), gift);
    if (gift.key_generation == target.generation && (!lapse_ms || *lapse_ms > now_ms)) {
      held.gift = std::move(gift);
    }
  }
  return held;
}

template <typename Visit>
absl::Status ForEachWindow(Step& step, std::string_view key, const Gift::Part& part, Visit visit) {
  for (std::size_t bit = 0; bit < kCalendarUnits.size(); ++bit) {
    if (((part.units >> bit) & 1) == 0) continue;
    const SetId set = step.workspace.PeriodSet(step.board_id, kCalendarUnits[bit], part.day);
    TALLY_RETURN_IF_ERROR(visit(step.counters().Open(set, key)));
  }
  return absl::OkStatus();
}

absl::StatusOr<Count> Lower(CounterTable& counters, CounterId counter, Count amount) {
  const Count taken = std::clamp<Count>(counters.count(counter), 0, amount);
  if (taken > 0) TALLY_RETURN_IF_ERROR(counters.Add(counter, -taken));
  return taken;
}

}  // namespace

HeldGift FindGift(Step& step, const Target& target, std::string_view subject) {
  for (const Job& job : step.board().jobs) {
    if (job.kind != Job::Kind::kMerge || step.Follow(job.key).key != target.key) continue;
    // If it cannot move now, the job meets the same error and reports it.
    const Workspace::Savepoint savepoint = step.workspace.Save();
    if (!MoveGift(step, job.key, subject).ok()) step.workspace.RollBack(savepoint);
  }
  return ReadGift(step, target, subject);
}

void StoreGift(Step& step, const HeldGift& held) {
  if (held.gift.given == 0) return step.marks().Put(held.mark, std::nullopt);
  const std::optional<std::int64_t> lapse_ms = LapseMs(step.settings(), held.gift);
  step.Enable(&Features::gifts);
  step.marks().Put(held.mark, Mark{Encode(held.gift), lapse_ms ? *lapse_ms / kMsPerSecond + 1 : 0});
}

std::int64_t KeptUnits(const Settings& settings) {
  std::int64_t units = 0;
  for (std::size_t bit = 0; bit < kCalendarUnits.size(); ++bit) {
    if (KeepsSets(settings, kCalendarUnits[bit])) units |= std::int64_t{1} << bit;
  }
  return units;
}

absl::Status AddToWindows(Step& step, std::string_view key, const Gift::Part& part) {
  step.Enable(&Features::periods);
  return ForEachWindow(step, key, part, [&](CounterId counter) {
    return step.counters().Add(counter, part.amount);
  });
}

absl::StatusOr<Count> TakeBack(Step& step, std::string_view key, Gift& gift, Count amount) {
  // While a count holds all that its users gave, undos through several servers cannot overdraw it.
  if (amount > 0 && step.board().features.lowered) step.workspace.HoldExclusively(step.board_id);
  gift.given -= amount;
  for (Count left = amount; left > 0 && !gift.parts.empty();) {
    Gift::Part& part = gift.parts.back();
    const Count share = std::min(left, part.amount);
    TALLY_RETURN_IF_ERROR(ForEachWindow(step, key, part, [&](CounterId counter) {
      return Lower(step.counters(), counter, share).status();
    }));
    left -= share;
    part.amount -= share;
    if (part.amount == 0) gift.parts.pop_back();
  }
  return Lower(step.counters(), step.AllTime(key), amount);
}

absl::Status MoveGift(Step& step, std::string_view alias, std::string_view subject) {
  KeyState state = step.StateOf(alias);
  if (state.alias.empty()) return absl::OkStatus();
  HeldGift moving = ReadGift(step, {alias, state.generation}, subject);
  step.marks().Put(moving.mark, std::nullopt);
  const Target target = step.Follow(alias);
  HeldGift joined = ReadGift(step, target, subject);
  // A key that was deleted after the merge took the merged counts with it.
  for (std::string next = state.alias; !next.empty(); next = state.alias) {
    const std::int64_t merged_generation = state.alias_generation;
    state = step.StateOf(next);
    if (state.generation != merged_generation) return absl::OkStatus();
    if (next == target.key) break;
  }
  if (moving.gift.given == 0) return absl::OkStatus();

  const Count limit =
      std::max({step.settings().user_limit.value_or(std::numeric_limits<Count>::max()),
                moving.gift.given, joined.gift.given});
  const Count excess = std::max<Count>(moving.gift.given - (limit - joined.gift.given), 0);
  TALLY_RETURN_IF_ERROR(TakeBack(step, target.key, moving.gift, excess).status());
  joined.gift.given += moving.gift.given;
  joined.gift.since_ms = std::min(joined.gift.since_ms, moving.gift.since_ms);
  for (const Gift::Part& part : moving.gift.parts) joined.gift.Record(part);
  StoreGift(step, joined);
  return absl::OkStatus();
}

}  // namespace tally
