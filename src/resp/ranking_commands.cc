#include "resp/ranking_commands.h"

#include <algorithm>
#include <optional>

#include "resp/numbers.h"
#include "resp/replies.h"

namespace tally::resp {
namespace {

template <bool kWithScore>
void ReplyIndex(const Answer& answer, Writer& out) {
  const Result& result = answer.results.front();
  if (Failed(result)) return out.Error(result.status);
  if (!Existed(result)) return kWithScore ? out.NullArray() : out.Null();
  if (kWithScore) out.Array(2);
  out.Integer(result.position);
  if (kWithScore) out.Score(result.count);
}

void PlanIndex(Words words, bool descending, Plan& plan) {
  if (words.size() > 4) return plan.reply().Error(ArityError(descending ? "zrevrank" : "zrank"));
  const bool with_score = words.size() == 4;
  if (with_score && !Is(words[3], "withscore")) return plan.reply().Error(kSyntaxError);
  plan.Add<IndexOf>(words[1]) = {.key = words[2], .descending = descending};
  plan.NoteQuery(0);
  plan.ReplyWith(with_score ? ReplyIndex<true> : ReplyIndex<false>);
}

template <bool kWithScores>
void ReplyRange(const Answer& answer, Writer& out) {
  const Result& result = answer.results.front();
  if (Failed(result)) return out.Error(result.status);
  if (!result.status.ok()) return out.Array(0);
  const std::vector<RankedItem>& items = result.As<Ranking>().items;
  out.Array(kWithScores && !out.resp3() ? 2 * items.size() : items.size());
  for (const RankedItem& item : items) {
    if (kWithScores && out.resp3()) out.Array(2);
    out.Bulk(item.key);
    if (kWithScores) out.Score(item.count);
  }
}

// The most that a range can list. With one end counted from each side, that depends on the board.
std::size_t MostItems(std::int64_t start, std::int64_t stop) {
  if ((start < 0) != (stop < 0)) return kMaxRangeItems;
  return stop < start ? 0 : std::min(static_cast<std::size_t>(stop - start) + 1, kMaxRangeItems);
}

void PlanRange(Words words, bool descending, Plan& plan) {
  bool with_scores = false;
  for (const std::string_view option : words.subspan(4)) {
    if (Is(option, "withscores")) {
      with_scores = true;
    } else if (Is(option, "rev") && !descending) {
      descending = true;
    } else if (Is(option, "byscore") || Is(option, "bylex") || Is(option, "limit")) {
      return plan.reply().Error(
          "ERR BYSCORE, BYLEX and LIMIT are not supported: Tally reads ranges by index");
    } else {
      return plan.reply().Error(kSyntaxError);
    }
  }
  const std::optional<std::int64_t> start = ParseInteger(words[2]);
  const std::optional<std::int64_t> stop = ParseInteger(words[3]);
  if (!start || !stop) return plan.reply().Error(kNotAnInteger);
  plan.Add<Range>(words[1]) = {.start = *start, .stop = *stop, .descending = descending};
  plan.NoteQuery(MostItems(*start, *stop));
  plan.ReplyWith(with_scores ? ReplyRange<true> : ReplyRange<false>);
}

}  // namespace

void ZRank(Words words, Plan& plan, Client& /*client*/) { PlanIndex(words, false, plan); }
void ZRevRank(Words words, Plan& plan, Client& /*client*/) { PlanIndex(words, true, plan); }
void ZRange(Words words, Plan& plan, Client& /*client*/) { PlanRange(words, false, plan); }
void ZRevRange(Words words, Plan& plan, Client& /*client*/) { PlanRange(words, true, plan); }

}  // namespace tally::resp
