#include "resp/key_commands.h"

#include <algorithm>
#include <optional>
#include <variant>

#include "core/key.h"
#include "resp/numbers.h"
#include "resp/replies.h"

namespace tally::resp {
namespace {

constexpr std::string_view kDefaultBoard = "default";

void AddToKey(std::string_view key, std::optional<Count> by, Plan& plan) {
  if (!by) return plan.reply().Error(kNotAnInteger);
  auto& increment = plan.Add<Increment>(kDefaultBoard);
  increment.key = key;
  increment.by = *by;
  plan.ReplyWith(ReplyNewCount);
}

void ReplySet(const Answer& answer, Writer& out) {
  const Result& result = answer.results.front();
  const auto& set = std::get<SetCount>(answer.operations.front().action);
  if (SetFailed(answer)) return out.Error(result.status);
  const bool skipped = Existed(result) ? set.only_new : set.only_existing;
  skipped ? out.Null() : out.Ok();
}

// The operations are a read and then the write.
void ReplyFormerCount(const Answer& answer, Writer& out) {
  if (SetFailed(answer)) return out.Error(answer.results.back().status);
  ReplyCountOrNull<&Writer::BulkInteger>(answer, out);
}

bool IsAboutBoard(const Operation& operation) {
  return std::holds_alternative<DeleteBoard>(operation.action) ||
         std::holds_alternative<ReadTotal>(operation.action);
}

bool IsForbidden(const Result& result) {
  return !result.status.ok() && CodeOf(result.status) == ErrorCode::kForbidden;
}

// Each name has an operation on its key and, if a board could be called so, one on that board.
void ReplyNamesFound(const Answer& answer, Writer& out) {
  std::int64_t found = 0;
  for (std::size_t first = 0, size = 0; first < answer.results.size(); first += size) {
    size = first + 1 < answer.results.size() && IsAboutBoard(answer.operations[first + 1]) ? 2 : 1;
    const std::span<const Result> meanings = answer.results.subspan(first, size);
    // A token with rights on only one of the two can only have meant that one.
    const bool allowed = !std::ranges::all_of(meanings, IsForbidden);
    bool exists = false;
    for (const Result& result : meanings) {
      if (Failed(result) && !(allowed && IsForbidden(result))) return out.Error(result.status);
      exists |= Existed(result) || (result.status.ok() && result.position > 0);
    }
    found += exists ? 1 : 0;
  }
  out.Integer(found);
}

}  // namespace

void Incr(Words words, Plan& plan, Client& /*client*/) { AddToKey(words[1], 1, plan); }

void IncrBy(Words words, Plan& plan, Client& /*client*/) {
  AddToKey(words[1], ParseInteger(words[2]), plan);
}

void Decr(Words words, Plan& plan, Client& /*client*/) { AddToKey(words[1], -1, plan); }

void DecrBy(Words words, Plan& plan, Client& /*client*/) {
  const std::optional<Count> amount = ParseInteger(words[2]);
  if (!amount) return plan.reply().Error(kNotAnInteger);
  const std::optional<Count> by = CheckedSubtract(0, *amount);
  if (!by) return plan.reply().Error("ERR decrement would overflow");
  AddToKey(words[1], by, plan);
}

void Get(Words words, Plan& plan, Client& /*client*/) {
  plan.Add<ReadCount>(kDefaultBoard).key = words[1];
  plan.ReplyWith(ReplyCountOrNull<&Writer::BulkInteger>);
}

void MGet(Words words, Plan& plan, Client& /*client*/) {
  for (const std::string_view key : words.subspan(1)) plan.Add<ReadCount>(kDefaultBoard).key = key;
  plan.ReplyWith(ReplyCountsOrNulls<&Writer::BulkInteger>);
}

void Set(Words words, Plan& plan, Client& /*client*/) {
  SetCount set = {.key = words[1], .count = ParseInteger(words[2])};
  bool get = false;
  for (const std::string_view option : words.subspan(3)) {
    if (Is(option, "nx") && !set.only_existing) {
      set.only_new = true;
    } else if (Is(option, "xx") && !set.only_new) {
      set.only_existing = true;
    } else if (Is(option, "get")) {
      get = true;
    } else if (Is(option, "ex") || Is(option, "px") || Is(option, "exat") || Is(option, "pxat")) {
      return plan.reply().Error("ERR expiry is not supported: counts in Tally never expire");
    } else if (!Is(option, "keepttl")) {
      return plan.reply().Error(kSyntaxError);
    }
  }
  if (!set.count) return plan.reply().Error(kNotAnInteger);
  if (get) plan.Add<ReadCount>(kDefaultBoard).key = set.key;
  plan.Add<SetCount>(kDefaultBoard) = set;
  plan.ReplyWith(get ? ReplyFormerCount : ReplySet);
}

void Del(Words words, Plan& plan, Client& /*client*/) {
  const Words names = words.subspan(1);
  // The operations cannot stand or fall together, since a name's other meaning may be forbidden.
  for (const std::string_view name : names) {
    const absl::Status status = CheckText("key", name, kMaxKeyBytes);
    if (!status.ok()) return plan.reply().Error(status);
  }
  for (const std::string_view name : names) {
    plan.Add<DeleteKey>(kDefaultBoard).key = name;
    if (CheckBoardName(name).ok()) plan.Add<DeleteBoard>(name).keep_settings = true;
  }
  plan.ReplyWith(ReplyNamesFound);
}

void Exists(Words words, Plan& plan, Client& /*client*/) {
  for (const std::string_view name : words.subspan(1)) {
    plan.Add<ReadCount>(kDefaultBoard).key = name;
    if (CheckBoardName(name).ok()) plan.Add<ReadTotal>(name);
  }
  plan.ReplyWith(ReplyNamesFound);
}

}  // namespace tally::resp
