#include "engine/queries.h"

#include <algorithm>

#include "core/access.h"
#include "core/key.h"
#include "engine/cursor.h"
#include "engine/listings.h"
#include "engine/visible_ranking.h"

namespace tally {
namespace {

std::vector<RankedItem> WithoutRanks(std::vector<Entry> entries) {
  std::vector<RankedItem> items;
  items.reserve(entries.size());
  for (Entry& entry : entries) items.push_back({.key = std::move(entry.key), .count = entry.count});
  return items;
}

class RequestQueries {
 public:
  RequestQueries(const QuerySources& sources, const KnownBoards& boards, absl::Time now,
                 Request& request)
      : sources_(sources), store_(sources.store), boards_(boards), now_(now), request_(request) {}

  void RunAll() {
    for (index_ = 0; index_ < request_.operations.size(); ++index_) {
      const Operation& operation = request_.operations[index_];
      Result& result = request_.results[index_];
      if (StageOf(operation) != Stage::kQuery || !result.status.ok()) continue;
      if (!operation.board.empty()) board_ = boards_.at(operation.board);
      result.status =
          std::visit([&](const auto& action) { return Run(action, result); }, operation.action);
    }
  }

 private:
  template <typename Kind>
  static absl::Status Run(const Kind& /*done_by_the_rules*/, Result& /*result*/) {
    return absl::OkStatus();
  }

  absl::Status Run(const Top& top, Result& result) {
    TALLY_RETURN_IF_ERROR(CheckRange("limit", top.limit, 1, MostItems()));
    TALLY_ASSIGN_OR_RETURN(const Span span, SpanOf(board_->settings, top.window, now_));
    TALLY_ASSIGN_OR_RETURN(const std::optional<Entry> after, DecodeCursor(top.cursor));
    std::vector<RankedItem> items;
    if (top.window.window.unit == Window::Unit::kRolling) {
      TALLY_ASSIGN_OR_RETURN(auto entries, sources_.rolling_tops.Top(board_, span, now_));
      items = WithRanks(std::move(entries));
      std::erase_if(items, [&](const RankedItem& item) {
        return after && !RanksBefore(*after, {item.key, item.count});
      });
    } else {
      TALLY_ASSIGN_OR_RETURN(items, Ask(span, &VisibleRanking::After, after, top.limit + 1));
    }
    return GivePage(std::move(items), top.limit, result);
  }

  absl::Status Run(const Rank& rank, Result& result) {
    TALLY_RETURN_IF_ERROR(CheckRange("around", rank.around, 0, (MostItems() - 1) / 2));
    TALLY_ASSIGN_OR_RETURN(const Span span, SpanOf(board_->settings, rank.window, now_));
    TALLY_ASSIGN_OR_RETURN(auto items, Ask(span, &VisibleRanking::Around, result.key, rank.around));
    if (const auto own = std::ranges::find(items, result.key, &RankedItem::key);
        own != items.end()) {
      result.position = own->rank;
      // Where rankings follow a moment later, the count read by the rules is the fresher one.
      if (!store_.traits().has_documents) result.count = own->count;
    }
    return GivePage(std::move(items), MostItems(), result);
  }

  absl::Status Run(const Range& range, Result& result) {
    TALLY_ASSIGN_OR_RETURN(auto entries, Ask({}, &VisibleRanking::Between, range, range_items_));
    range_items_ += entries.size();
    result.existed = !entries.empty();
    result.detail = std::make_unique<Detail>(Ranking{WithoutRanks(std::move(entries))});
    return absl::OkStatus();
  }

  // Takes the following look-ups of the same kind along, since a store answers many faster.
  absl::Status Run(const IndexOf& first, Result& /*result*/) {
    const std::span results = std::span(request_.results).subspan(index_);
    std::vector<PositionRead> positions;
    for (const Operation& operation : std::span(request_.operations).subspan(index_)) {
      const auto* const next = std::get_if<IndexOf>(&operation.action);
      const Result& result = results[positions.size()];
      if (next == nullptr || next->descending != first.descending ||
          operation.board != board_->name || !result.status.ok()) {
        break;
      }
      positions.push_back({.key = result.key});
    }
    index_ += positions.size() - 1;
    absl::Status status = Ask({}, &VisibleRanking::Indexes, positions, first.descending);
    for (std::size_t i = 0; i < positions.size(); ++i) {
      results[i].status = status;
      results[i].existed = positions[i].exists;
      results[i].count = positions[i].count;
      results[i].position = positions[i].ahead;
    }
    return status;
  }

  absl::Status Run(const ListCounters& list, Result& result) {
    TALLY_RETURN_IF_ERROR(CheckRange("limit", list.limit, 1, kMaxItems));
    if (!list.prefix.empty()) TALLY_RETURN_IF_ERROR(CheckText("prefix", list.prefix, kMaxKeyBytes));
    TALLY_ASSIGN_OR_RETURN(const Span span, SpanOf(board_->settings, list.window, now_));
    if (list.window.window.unit == Window::Unit::kRolling) {
      return Error(ErrorCode::kInvalid,
                   "a rolling window offers counts and the top 100, but no list of all counters; "
                   "use a calendar window");
    }
    TALLY_ASSIGN_OR_RETURN(const std::optional<Entry> after, DecodeCursor(list.cursor));
    const KeyQuery query{std::string(list.prefix), after ? after->key : "", list.limit + 1};
    TALLY_ASSIGN_OR_RETURN(auto entries, store_.ScanKeys(SetIn(span), query));
    return GivePage(WithoutRanks(std::move(entries)), list.limit, result);
  }

  absl::Status Run(const ListBoards& /*list*/, Result& result) {
    return Give(ListEveryBoard(store_, request_.admission), result);
  }

  absl::Status Run(const ListTokens& /*list*/, Result& result) {
    return Give(ListEveryToken(store_), result);
  }

  absl::Status Run(const ListIgnored& /*list*/, Result& result) {
    return Give<IgnoredList>(sources_.statistics.IgnoredOn(board_->name), result);
  }

  absl::Status Run(const Recount& /*recount*/, Result& result) {
    const SetName set = SetOf(*board_);
    TALLY_RETURN_IF_ERROR(store_.Recount(set));
    SummaryRead read;
    TALLY_RETURN_IF_ERROR(store_.Read({.sets = {&set, 1}, .summaries = {&read, 1}}));
    result.count = read.summary.total;
    return absl::OkStatus();
  }

  absl::Status Run(const RunTask& task, Result& /*result*/) {
    return store_.RunTask(task.bearer, task.body);
  }

  template <typename T>
  static absl::Status Give(absl::StatusOr<T> detail, Result& result) {
    TALLY_RETURN_IF_ERROR(detail.status());
    result.detail = std::make_unique<Detail>(*std::move(detail));
    return absl::OkStatus();
  }

  // More items than the limit mean that a page follows.
  absl::Status GivePage(std::vector<RankedItem> items, std::size_t limit, Result& result) {
    Ranking page;
    if (items.size() > limit) {
      items.resize(limit);
      page.next = EncodeCursor(items.back().key, items.back().count);
    }
    if (board_->features.titles) {
      std::vector<MarkRead> titles;
      titles.reserve(items.size());
      for (const RankedItem& item : items) {
        titles.push_back({.name = MarkOf(*board_, MarkKind::kTitle, item.key)});
      }
      TALLY_RETURN_IF_ERROR(store_.Read({.marks = titles}));
      for (std::size_t i = 0; i < items.size(); ++i) {
        if (titles[i].mark) items[i].title = std::move(titles[i].mark->value);
      }
    }
    result.existed = !items.empty();
    page.items = std::move(items);
    return Give<Ranking>(std::move(page), result);
  }

  [[nodiscard]] SetName SetIn(const Span& span) const {
    return SetOf(*board_,
                 span.unit == Window::Unit::kAllTime ? "" : PeriodOf(span.unit, span.last));
  }

  // The store's view lasts no longer than this call.
  template <typename Answer, typename... Parameters, typename... Arguments>
  Answer Ask(const Span& span, Answer (VisibleRanking::*question)(Parameters...),
             Arguments&&... arguments) const {
    TALLY_ASSIGN_OR_RETURN(auto view, store_.OpenRanking(SetIn(span)));
    return (VisibleRanking(std::move(view), *board_).*
            question)(std::forward<Arguments>(arguments)...);
  }

  [[nodiscard]] bool is_public() const {
    return request_.admission.role == Admission::Role::kPublic;
  }

  [[nodiscard]] std::size_t MostItems() const { return is_public() ? kMaxPublicItems : kMaxItems; }

  [[nodiscard]] absl::Status CheckRange(std::string_view name, std::size_t value, std::size_t least,
                                        std::size_t most) const {
    if (value >= least && value <= most) return absl::OkStatus();
    return Error(ErrorCode::kInvalid, "{} must be from {} to {}{}", name, least, most,
                 is_public() ? " without a token" : "");
  }

  const QuerySources& sources_;
  Store& store_;
  const KnownBoards& boards_;
  const absl::Time now_;
  Request& request_;
  std::size_t index_ = 0;
  BoardPtr board_;  // Of the operation at index_. The rules have seen to it that it exists.
  std::size_t range_items_ = 0;
};

}  // namespace

void RunQueries(const QuerySources& sources, const KnownBoards& boards, absl::Time now,
                Request& request) {
  RequestQueries(sources, boards, now, request).RunAll();
}

}  // namespace tally
