#include <algorithm>

#include "core/digest.h"
#include "core/gifts.h"
#include "core/key.h"
#include "core/rules.h"
#include "core/shortcut.h"

namespace tally {
namespace {

constexpr absl::Duration kIdLifetime = absl::Hours(48);

// Remembers an id, and gives whether it was known already. Ids in different scopes never meet.
absl::StatusOr<bool> SeenBefore(Step& step, std::string_view scope, std::string_view id,
                                std::string_view fingerprint) {
  TALLY_RETURN_IF_ERROR(CheckText("id", id, kMaxIdBytes));
  const MarkId mark = step.Open(MarkKind::kId, {}, step.digests().Of({scope, "\n", id}));
  if (const Mark* seen = step.Live(mark)) {
    if (seen->value == fingerprint) return true;
    return Error(ErrorCode::kIdConflict,
                 "id {} was already used with another key, amount or user; give each request its "
                 "own id",
                 Quote(id));
  }
  step.marks().Put(
      mark, Mark{std::string(fingerprint), absl::ToUnixSeconds(step.facts.now + kIdLifetime) + 1});
  return false;
}

absl::Status AdmitPublicKey(Step& step, std::string_view key) {
  const Settings& settings = step.settings();
  if (!MatchesPublicKeyPattern(settings, key)) {
    return Error(ErrorCode::kForbidden,
                 "key {} is new and does not match this board's public_key_pattern", Quote(key));
  }
  const Summary summary = step.counters().SummaryOf(step.workspace.AllTimeSet(step.board_id));
  if (summary.size >= settings.public_max_keys) {
    return Error(ErrorCode::kTooManyKeys,
                 "this board has reached its public_max_keys of {}, so a new key needs a token",
                 settings.public_max_keys);
  }
  return step.facts.admit_new_key(step.request, step.board());
}

// Adds to the all-time count and every kept window, and gives what went into the windows.
absl::StatusOr<Gift::Part> AddEverywhere(Step& step, const Increment& increment, CounterId counter,
                                         Count amount) {
  const std::string_view key = step.result.key;
  if (step.is_public() && !step.counters().exists(counter)) {
    TALLY_RETURN_IF_ERROR(AdmitPublicKey(step, key));
  }
  TALLY_RETURN_IF_ERROR(step.counters().Add(counter, amount));
  step.result.count = step.counters().count(counter);
  step.result.applied = amount;
  if (amount < 0 && step.board().features.gifts) step.Enable(&Features::lowered);
  if (step.settings().windows.empty()) return Gift::Part();

  const absl::Time time = increment.time ? absl::FromUnixSeconds(*increment.time) : step.facts.now;
  const Gift::Part part{step.DayOf(time), KeptUnits(step.settings()), amount};
  TALLY_RETURN_IF_ERROR(AddToWindows(step, key, part));
  return part;
}

absl::Status Give(Step& step, const Increment& increment, CounterId counter, HeldGift& held) {
  Count amount = increment.by;
  if (const std::optional<Count> limit = step.settings().user_limit) {
    amount = std::clamp<Count>(*limit - held.gift.given, 0, amount);
    if (amount < increment.by) step.result.reason = Reason::kUserLimit;
    if (amount == 0) return absl::OkStatus();
  }
  step.result.mine = CheckedAdd(held.gift.given, amount);
  if (!step.result.mine) {
    return Error(ErrorCode::kOverflow, "what this user has given would overflow 64 bits");
  }
  if (step.counters().count(counter) < 0) step.Enable(&Features::lowered);
  TALLY_ASSIGN_OR_RETURN(const Gift::Part part, AddEverywhere(step, increment, counter, amount));
  held.gift.given = *step.result.mine;
  held.gift.Record(part);
  StoreGift(step, held);
  return absl::OkStatus();
}

// Everything but a token holder's plain increment.
absl::Status IncrementWithMarks(Step& step, const Increment& increment, std::string_view asked,
                                const Target& target, CounterId counter) {
  Result& result = step.result;
  TALLY_ASSIGN_OR_RETURN(const std::string_view subject, step.SubjectOf(increment.user));
  std::optional<HeldGift> held;
  if (!subject.empty()) {
    if (increment.by < 1) return Error(ErrorCode::kInvalid, "with a user, by must be at least 1");
    held = FindGift(step, target, subject);
    result.mine = held->gift.given;
    result.count = step.counters().count(counter);
  } else if (step.settings().user_limit && increment.ignore == Reason::kNone) {
    return Error(ErrorCode::kInvalid, "this board has a user_limit, so an increment needs a user");
  }
  if (increment.ignore != Reason::kNone) {
    result.reason = increment.ignore;
    return absl::OkStatus();
  }
  if (increment.id) {
    // Each public user has ids of their own, so nobody can use up another's.
    const std::string scope = step.is_public() ? std::string("public:").append(subject) : "";
    const std::string_view what =
        step.digests().Of({asked, "\n", std::to_string(increment.by), "\n", subject});
    TALLY_ASSIGN_OR_RETURN(const bool seen, SeenBefore(step, scope, *increment.id, what));
    if (seen) {
      result.reason = Reason::kDuplicate;
      return absl::OkStatus();
    }
  }
  if (held) return Give(step, increment, counter, *held);
  return AddEverywhere(step, increment, counter, increment.by).status();
}

}  // namespace

absl::Status Apply(Step& step, const Increment& increment) {
  TALLY_RETURN_IF_ERROR(step.EnsureBoard());
  TALLY_ASSIGN_OR_RETURN(const std::string_view asked, step.Normalize(increment.key));
  if (IsPlain(increment) && step.is_plain() && !step.settings().user_limit &&
      step.settings().windows.empty()) {
    step.result.key = asked;
    step.shortcut = step.AllTime(asked);
    return ApplyPlain(increment, step.counters(), *step.shortcut, step.result);
  }
  const Target target = step.Follow(asked);
  const CounterId counter = step.AllTime(target.key);
  step.result.key = target.key;
  step.result.count = step.counters().count(counter);
  step.result.existed = step.counters().exists(counter);
  if (increment.id || increment.user || increment.ignore != Reason::kNone || step.is_public() ||
      step.settings().user_limit) {
    return IncrementWithMarks(step, increment, asked, target, counter);
  }
  return AddEverywhere(step, increment, counter, increment.by).status();
}

absl::Status Apply(Step& step, const Undo& undo) {
  TALLY_RETURN_IF_ERROR(step.RequireBoard());
  if (!step.settings().user_limit) {
    return Error(ErrorCode::kInvalid, "undo needs a board with the setting user_limit");
  }
  TALLY_ASSIGN_OR_RETURN(const Target target, step.Resolve(undo.key));
  TALLY_ASSIGN_OR_RETURN(const std::string_view subject, step.SubjectOf(undo.user));
  if (subject.empty()) return Error(ErrorCode::kInvalid, "undo needs a user");

  HeldGift held = FindGift(step, target, subject);
  TALLY_ASSIGN_OR_RETURN(const Count taken, TakeBack(step, target.key, held.gift, held.gift.given));
  StoreGift(step, held);
  step.result.key = target.key;
  step.result.count = step.counters().count(step.AllTime(target.key));
  step.result.applied = -taken;
  step.result.mine = 0;
  return absl::OkStatus();
}

absl::Status Apply(Step& step, const Once& once) {
  TALLY_RETURN_IF_ERROR(step.EnsureBoard());
  TALLY_ASSIGN_OR_RETURN(const bool seen, SeenBefore(step, "once", once.id, ""));
  if (seen) return Error(ErrorCode::kIdConflict, "{} was already applied", Quote(once.id));
  return absl::OkStatus();
}

}  // namespace tally
