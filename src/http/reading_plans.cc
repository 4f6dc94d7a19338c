#include "http/plans.h"
#include "http/shapes.h"

namespace tally::http {
namespace {

std::optional<absl::CivilDay> DayOf(Fields fields, Arguments& arguments, std::string_view name) {
  const OptionalText text = fields.TextIfAny(name);
  if (!text) return std::nullopt;
  return arguments.Check(ParseDay(name, *text));
}

WindowAt WindowAtOf(Fields fields, Arguments& arguments) {
  const OptionalText window = fields.TextIfAny("window");
  const std::optional<absl::CivilDay> at = DayOf(fields, arguments, "at");
  if (at && !window) fields.Reject("at", "needs a \"window\", such as day");
  return {.window = WindowOf(arguments, window), .at = at};
}

void RenderPage(Exchange& exchange) {
  const auto& page = exchange.results.front().As<Ranking>();
  JsonObject object(exchange.reply.body);
  WriteItems(object, page.items);
  if (page.next.empty()) {
    object.Json("next", "null");
  } else {
    object.Text("next", page.next);
  }
}

}  // namespace

Render PlanCounts(Exchange& exchange, Arguments& arguments) {
  Fields query = arguments.Query();
  const std::vector<std::string_view> keys = query.Texts("key");
  const OptionalText user = query.TextIfAny("user");
  const WindowAt window = WindowAtOf(query, arguments);
  if (!CheckItems(exchange, arguments, "the list of \"key\"", keys.size())) return nullptr;
  for (const std::string_view key : keys) exchange.Ask(ReadCount{key, user, window});
  exchange.Ask(ReadTotal{window});
  return [](Exchange& done) {
    JsonObject object(done.reply.body);
    {
      JsonArray counts = object.Array("counts");
      for (const Result& result : std::span(done.results).first(done.results.size() - 1)) {
        counts.Object()
            .Text("key", result.key)
            .Number("count", result.count)
            .NumberIfAny("mine", result.mine);
      }
    }
    object.Number("total", done.results.back().count);
  };
}

Render PlanRead(Exchange& exchange, Arguments& arguments) {
  exchange.list = "counters";
  const std::vector<Fields> items = arguments.Body().Objects(exchange.list);
  CheckItems(exchange, arguments, "\"counters\"", items.size());
  for (Fields item : items) {
    const std::string_view board = item.Text("board");
    const OptionalText key = item.TextIfAny("key");
    const OptionalText user = item.TextIfAny("user");
    const WindowAt window = WindowAtOf(item, arguments);
    exchange.operations.push_back(
        {board, key ? Action(ReadCount{*key, user, window}) : Action(ReadTotal{window})});
  }
  return [](Exchange& done) {
    JsonObject object(done.reply.body);
    JsonArray results = object.Array("results");
    for (std::size_t i = 0; i < done.results.size(); ++i) {
      const Result& result = done.results[i];
      results.Object()
          .Text("board", done.operations[i].board)
          .TextIfAny("key", result.key)
          .Number("count", result.count)
          .NumberIfAny("mine", result.mine);
    }
  };
}

Render PlanTop(Exchange& exchange, Arguments& arguments) {
  Fields query = arguments.Query();
  exchange.Ask(Top{.window = WindowAtOf(query, arguments),
                   .limit = query.SizeIfAny("limit").value_or(Top().limit),
                   .cursor = query.TextIfAny("cursor").value_or("")});
  return RenderPage;
}

Render PlanCounters(Exchange& exchange, Arguments& arguments) {
  Fields query = arguments.Query();
  exchange.Ask(ListCounters{.window = WindowAtOf(query, arguments),
                            .prefix = query.TextIfAny("prefix").value_or(""),
                            .cursor = query.TextIfAny("cursor").value_or(""),
                            .limit = query.SizeIfAny("limit").value_or(kMaxItems)});
  return RenderPage;
}

Render PlanRank(Exchange& exchange, Arguments& arguments) {
  Fields query = arguments.Query();
  exchange.Ask(Rank{.key = query.Text("key"),
                    .window = WindowAtOf(query, arguments),
                    .around = query.SizeIfAny("around").value_or(0)});
  return [](Exchange& done) {
    const Result& result = done.results.front();
    JsonObject object(done.reply.body);
    object.Text("key", result.key).Number("count", result.count);
    if (result.position == 0) {
      object.Json("rank", "null");
    } else {
      object.Number("rank", result.position);
    }
    WriteItems(object, result.As<Ranking>().items);
  };
}

Render PlanHistory(Exchange& exchange, Arguments& arguments) {
  Fields query = arguments.Query();
  exchange.Ask(ReadHistory{.key = query.TextIfAny("key"),
                           .from = DayOf(query, arguments, "from"),
                           .to = DayOf(query, arguments, "to")});
  return [](Exchange& done) {
    JsonObject object(done.reply.body);
    JsonArray days = object.Array("days");
    for (const DayCount& day : done.results.front().As<History>()) {
      days.Object().Text("day", FormatDay(day.day)).Number("count", day.count);
    }
  };
}

}  // namespace tally::http
