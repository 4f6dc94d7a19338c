#include "store/google/change_feed.h"

#include "store/google/roll_up.h"

namespace tally::google {

absl::StatusOr<std::vector<Change>> ChangeFeed::Poll() {
  if (!started_) started_ = polled_ = context_.environment.now() + clock_offset_;
  const Value since = Value::Integer(absl::ToUnixMicros(*polled_ - kPollOverlap));
  const Query query = {.from = context_.layout.Heads(),
                       .filters = {{kTimeField, Filter::Is::kAtLeast, since}}};
  Moment moment;
  TALLY_ASSIGN_OR_RETURN(const std::vector<Document> documents,
                         context_.database.Run(query, moment));
  std::vector<Head> heads;
  for (const Document& document : documents) {
    TALLY_ASSIGN_OR_RETURN(heads.emplace_back(), DecodeHead(&document));
  }
  polled_ = moment;

  std::vector<Change> changes;
  for (const Head& head : heads) {
    if (head.news.empty()) continue;
    const auto [seen, is_first] = seen_.try_emplace(head.board, 0);
    for (const News& news : head.news) {
      if (is_first && news.time < *started_ - kPollOverlap) seen->second = news.number;
    }
    if (seen->second == head.news.back().number) continue;

    ChangedKeys changed;
    if (head.news.front().number > seen->second + 1) changed.AddAll();
    for (const News& news : head.news) {
      if (news.number > seen->second) changed.Add(news.changed);
    }
    seen->second = head.news.back().number;
    changes.push_back({head.board, {changed.keys.begin(), changed.keys.end()}, changed.any});
  }
  return changes;
}

}  // namespace tally::google
