// A set's ranking and keys, by the same queries on the same documents as an app would use. It shows
// counts as of their last roll-up, and all that one object reads is of one moment.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "store/google/context.h"

namespace tally::google {

class Ranking final : public RankingView {
 public:
  // The context must outlive it.
  static absl::StatusOr<Ranking> Of(const Context& context, const SetName& set);

  absl::StatusOr<Page> ReadPage(const PageQuery& query) override;
  absl::Status ReadPositions(Ties ties, std::span<PositionRead> positions) override;
  absl::Status ReadCounts(std::span<CounterRead> counters) override;
  absl::StatusOr<std::int64_t> ReadSize() override;
  absl::StatusOr<std::vector<Entry>> ScanKeys(const KeyQuery& query);

 private:
  Ranking(const Context& context, SetLayout layout)
      : context_(context), layout_(std::move(layout)) {}

  [[nodiscard]] std::optional<Entry> EntryOf(const Document& document) const;
  [[nodiscard]] Query Ordered(bool descending, const std::optional<Entry>& after) const;
  [[nodiscard]] Query Ahead(const Entry& entry, Ties ties) const;
  // Goes through the query's counters, passing over strangers, until `visit` gives false.
  absl::Status Walk(Query query, std::size_t expected, const std::function<bool(Entry)>& visit);
  absl::StatusOr<std::vector<std::int64_t>> CountCounters(std::span<const Query> queries);
  absl::StatusOr<bool> HasKnownStrangers();

  const Context& context_;
  SetLayout layout_;
  Moment moment_;
};

}  // namespace tally::google
