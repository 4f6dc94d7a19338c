#include "resp/board_commands.h"

#include <algorithm>
#include <optional>

#include "resp/numbers.h"
#include "resp/replies.h"

namespace tally::resp {
namespace {

// Writes an error and gives true unless the score is good.
bool RefuseScore(const Score& score, Plan& plan) {
  if (score.fault == Score::Fault::kNone) return false;
  plan.reply().Error(score.fault == Score::Fault::kNoNumber
                         ? "ERR value is not a valid float"
                         : "ERR value is not an integer or out of range: scores in Tally are "
                           "whole numbers of 64 bits");
  return true;
}

void ReplyNewScore(const Answer& answer, Writer& out) {
  const Result& result = answer.results.front();
  result.status.ok() ? out.Score(result.count) : out.Error(result.status);
}

void AddToMember(std::string_view board, std::string_view by, std::string_view key, Plan& plan) {
  const Score score = ParseScore(by);
  if (RefuseScore(score, plan)) return;
  auto& increment = plan.Add<Increment>(board);
  increment.key = key;
  increment.by = score.value;
  plan.ReplyWith(ReplyNewScore);
}

struct AddOptions {
  SetCount conditions;
  bool count_changed = false;
  bool increment = false;
  Words pairs;
};

AddOptions ParseAddOptions(Words words) {
  AddOptions options;
  for (; !words.empty(); words = words.subspan(1)) {
    const std::string_view word = words.front();
    bool* const flag = Is(word, "nx")     ? &options.conditions.only_new
                       : Is(word, "xx")   ? &options.conditions.only_existing
                       : Is(word, "gt")   ? &options.conditions.only_greater
                       : Is(word, "lt")   ? &options.conditions.only_less
                       : Is(word, "ch")   ? &options.count_changed
                       : Is(word, "incr") ? &options.increment
                                          : nullptr;
    if (flag == nullptr) break;
    *flag = true;
  }
  options.pairs = words;
  return options;
}

// Empty if they go together.
std::string_view ErrorIn(const AddOptions& options) {
  const SetCount& only = options.conditions;
  const bool compares = only.only_greater || only.only_less;
  if (options.pairs.empty() || options.pairs.size() % 2 != 0) return kSyntaxError;
  if (only.only_new && only.only_existing) {
    return "ERR XX and NX options at the same time are not compatible";
  }
  if ((only.only_new && compares) || (only.only_greater && only.only_less)) {
    return "ERR GT, LT, and/or NX options at the same time are not compatible";
  }
  if (!options.increment) return {};
  if (options.pairs.size() > 2) return "ERR INCR option supports a single increment-element pair";
  if (only.only_new || only.only_existing || compares) {
    return "ERR INCR together with NX, XX, GT or LT is not supported";
  }
  return {};
}

template <bool kCountChanged>
void ReplyAdded(const Answer& answer, Writer& out) {
  // They stand or fall together.
  if (SetFailed(answer)) return out.Error(answer.results.back().status);
  out.Integer(std::ranges::count_if(answer.results, [](const Result& result) {
    return result.status.ok() && result.changed && (kCountChanged || !result.existed);
  }));
}

void ReplyRemoved(const Answer& answer, Writer& out) {
  if (!ReportFailure(answer, out)) out.Integer(std::ranges::count_if(answer.results, Existed));
}

void ReplySize(const Answer& answer, Writer& out) {
  const Result& result = answer.results.front();
  if (!ReportFailure(answer, out)) out.Integer(result.status.ok() ? result.position : 0);
}

}  // namespace

void ZIncrBy(Words words, Plan& plan, Client& /*client*/) {
  AddToMember(words[1], words[2], words[3], plan);
}

void TallyIncr(Words words, Plan& plan, Client& /*client*/) {
  const std::optional<Count> by = ParseInteger(words[3]);
  if (!by) return plan.reply().Error(kNotAnInteger);
  Increment increment = {.key = words[2], .by = *by};
  for (Words rest = words.subspan(4); !rest.empty(); rest = rest.subspan(2)) {
    OptionalText* const option = Is(rest[0], "id")     ? &increment.id
                                 : Is(rest[0], "user") ? &increment.user
                                                       : nullptr;
    if (option == nullptr || option->has_value() || rest.size() < 2) {
      return plan.reply().Error(kSyntaxError);
    }
    *option = rest[1];
  }
  plan.Add<Increment>(words[1]) = increment;
  plan.ReplyWith(ReplyNewCount);
}

void ZAdd(Words words, Plan& plan, Client& /*client*/) {
  const AddOptions options = ParseAddOptions(words.subspan(2));
  if (const std::string_view error = ErrorIn(options); !error.empty()) {
    return plan.reply().Error(error);
  }
  const Words pairs = options.pairs;
  if (options.increment) return AddToMember(words[1], pairs[0], pairs[1], plan);
  for (std::size_t i = 0; i < pairs.size(); i += 2) {
    if (RefuseScore(ParseScore(pairs[i]), plan)) return;
  }
  for (std::size_t i = 0; i < pairs.size(); i += 2) {
    SetCount& set = plan.Add<SetCount>(words[1], /*with_previous=*/i > 0) = options.conditions;
    set.count = ParseScore(pairs[i]).value;
    set.key = pairs[i + 1];
  }
  plan.ReplyWith(options.count_changed ? ReplyAdded<true> : ReplyAdded<false>);
}

void ZRem(Words words, Plan& plan, Client& /*client*/) {
  for (std::size_t i = 2; i < words.size(); ++i) {
    plan.Add<DeleteKey>(words[1], /*with_previous=*/i > 2).key = words[i];
  }
  plan.ReplyWith(ReplyRemoved);
}

void ZScore(Words words, Plan& plan, Client& /*client*/) {
  plan.Add<ReadCount>(words[1]).key = words[2];
  plan.ReplyWith(ReplyCountOrNull<&Writer::Score>);
}

void ZMScore(Words words, Plan& plan, Client& /*client*/) {
  for (const std::string_view key : words.subspan(2)) plan.Add<ReadCount>(words[1]).key = key;
  plan.ReplyWith(ReplyCountsOrNulls<&Writer::Score>);
}

void ZCard(Words words, Plan& plan, Client& /*client*/) {
  plan.Add<ReadTotal>(words[1]);
  plan.ReplyWith(ReplySize);
}

}  // namespace tally::resp
