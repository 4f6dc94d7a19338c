#include "http/event_plan.h"

#include <absl/strings/numbers.h>

#include <utility>
#include <vector>

#include "http/limits.h"
#include "http/plans.h"
#include "http/services.h"
#include "http/shapes.h"

namespace tally::http {
namespace {

using live::Topic;

constexpr std::size_t kEventPieceBytes = 16U << 10U;

class EventFeed final : public Feed {
 public:
  explicit EventFeed(std::unique_ptr<live::Subscription> subscription)
      : subscription_(std::move(subscription)) {}

  void Start(std::function<void()> on_more) override {
    subscription_->OnChange(std::move(on_more));
  }

  State Pull(std::string& piece) override {
    subscription_->TakeEvents(piece, kEventPieceBytes);
    // Proxies drop a silent connection, and only a write finds out that a client has vanished.
    if (piece.empty() && silent_seconds_ >= kHeartbeatSeconds) piece = ":\n\n";
    if (!piece.empty()) silent_seconds_ = 0;
    return subscription_->ended() ? State::kFinished : State::kOpen;
  }

  bool Tick() override { return ++silent_seconds_ >= kHeartbeatSeconds; }

  [[nodiscard]] bool endless() const override { return true; }

 private:
  std::unique_ptr<live::Subscription> subscription_;
  int silent_seconds_ = 0;
};

// Cuts off and gives what comes before the first slash.
std::string_view TakeSegment(std::string_view& text) {
  const std::string_view segment = text.substr(0, text.find('/'));
  text.remove_prefix(std::min(text.size(), segment.size() + 1));
  return segment;
}

// BOARD, or BOARD/WINDOW/LIMIT for a list that differs from the others of its stream.
Topic TopOf(Arguments& arguments, std::string_view text, Topic topic) {
  if (text.find('/') != text.npos) topic.name = text;
  topic.board = TakeSegment(text);
  if (topic.name.empty()) return topic;
  const std::string_view window = TakeSegment(text);
  topic.window = window.empty() ? Window() : WindowOf(arguments, window);
  if (!absl::SimpleAtoi(AbslView(text), &topic.limit) || text != fmt::format("{}", topic.limit)) {
    arguments.Query().Reject("top", "must be BOARD or BOARD/WINDOW/LIMIT, as in views/7d/5");
  }
  return topic;
}

std::vector<Topic> TopicsOf(Arguments& arguments) {
  Fields query = arguments.Query();
  std::vector<Topic> topics;
  for (std::string_view text : query.Texts("counter")) {
    if (text.find('/') == text.npos) query.Reject("counter", "must be BOARD/KEY");
    const std::string_view board = TakeSegment(text);
    topics.push_back({.board = std::string(board), .name = std::string(text)});
  }
  for (const std::string_view board : query.Texts("total")) {
    topics.push_back({.kind = Topic::Kind::kTotal, .board = std::string(board)});
  }
  const Topic usual_top{.kind = Topic::Kind::kTop,
                        .window = WindowOf(arguments, query.TextIfAny("window")),
                        .limit = query.SizeIfAny("limit").value_or(Top().limit)};
  for (const std::string_view text : query.Texts("top")) {
    topics.push_back(TopOf(arguments, text, usual_top));
  }
  if (topics.empty()) {
    arguments.Fail(Error(ErrorCode::kInvalid,
                         "nothing to watch; give counter=BOARD/KEY, total=BOARD or top=BOARD"));
  }
  return topics;
}

}  // namespace

// The caller's own reads check access and limits, and normalise the keys. The events come from the
// hub alone, which keeps them in order.
Render PlanEvents(Exchange& exchange, Arguments& arguments) {
  std::vector<Topic> topics = TopicsOf(arguments);
  if (!CheckItems(exchange, arguments, "what is watched", topics.size())) return nullptr;
  for (const Topic& topic : topics) live::AddRead(topic, exchange);
  return [topics = std::move(topics)](Exchange& done) mutable {
    done.reply.Stream("text/event-stream");
    if (done.message.method == Method::kHead) return;
    for (std::size_t i = 0; i < topics.size(); ++i) {
      if (topics[i].kind == Topic::Kind::kCount) topics[i].name = done.results[i].key;
    }
    auto subscription = done.services.hub.Subscribe(done.caller, topics);
    if (!subscription.ok()) return done.reply.Fail(subscription.status());
    done.reply.feed = std::make_unique<EventFeed>(*std::move(subscription));
  };
}

std::string FormatEvent(const Topic& topic, const Result& state) {
  std::string event;
  const auto begin = [&](std::string_view name) {
    event = fmt::format("event: {}\ndata: ", name);
    return JsonObject(event);
  };
  switch (topic.kind) {
    case Topic::Kind::kCount:
      begin("count")
          .Text("board", topic.board)
          .Text("key", topic.name)
          .Number("count", state.count);
      break;
    case Topic::Kind::kTotal:
      begin("total").Text("board", topic.board).Number("total", state.count);
      break;
    case Topic::Kind::kTop:
      WriteItems(begin("top").Text("board", topic.board).TextIfAny("list", topic.name),
                 state.As<Ranking>().items);
      break;
  }
  return event + "\n\n";
}

}  // namespace tally::http
