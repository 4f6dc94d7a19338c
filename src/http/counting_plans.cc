#include "core/key.h"
#include "http/badge.h"
#include "http/plans.h"
#include "http/robots.h"
#include "http/shapes.h"

namespace tally::http {
namespace {

// A token holder's hit counts whatever sent it. A HEAD changes nothing, for anyone.
Reason IgnoreReason(const Exchange& exchange) {
  if (exchange.message.method == Method::kHead) return Reason::kPrefetch;
  return exchange.caller.token.empty() ? WhyIgnore(exchange.message) : Reason::kNone;
}

Increment IncrementOf(Fields fields, Arguments& arguments, Reason ignore) {
  Increment increment{.key = fields.Text("key"),
                      .by = fields.IntegerIfAny("by").value_or(1),
                      .id = fields.TextIfAny("id"),
                      .user = fields.TextIfAny("user"),
                      .ignore = ignore};
  if (const OptionalText time = fields.TextIfAny("time")) {
    increment.time = arguments.Check(ParseTime(*time));
  }
  return increment;
}

void WriteApplied(JsonObject object, const Result& result) {
  object.Text("key", result.key)
      .Number("count", result.count)
      .Number("applied", result.applied)
      .NumberIfAny("mine", result.mine);
  if (result.reason != Reason::kNone) object.Text("reason", tally::NameOf(result.reason));
}

void RenderApplied(Exchange& exchange) {
  WriteApplied(JsonObject(exchange.reply.body), exchange.results.front());
}

}  // namespace

Render PlanIncrement(Exchange& exchange, Arguments& arguments) {
  exchange.Ask(IncrementOf(arguments.Body(), arguments, IgnoreReason(exchange)));
  return RenderApplied;
}

Render PlanUndo(Exchange& exchange, Arguments& arguments) {
  Fields body = arguments.Body();
  exchange.Ask(Undo{.key = body.Text("key"), .user = body.TextIfAny("user")});
  return RenderApplied;
}

Render PlanBatch(Exchange& exchange, Arguments& arguments) {
  exchange.atomic = true;
  exchange.list = "increments";
  const std::vector<Fields> items = arguments.Body().Objects(exchange.list);
  CheckItems(exchange, arguments, "\"increments\"", items.size());
  const Reason ignore = IgnoreReason(exchange);
  for (Fields item : items) {
    exchange.operations.push_back({item.Text("board"), IncrementOf(item, arguments, ignore)});
  }
  return [](Exchange& done) {
    JsonObject object(done.reply.body);
    JsonArray results = object.Array("results");
    for (const Result& result : done.results) WriteApplied(results.Object(), result);
  };
}

Render PlanBadge(Exchange& exchange, Arguments& arguments) {
  Fields query = arguments.Query();
  const OptionalText key = query.TextIfAny("key");
  const std::string_view label = query.TextIfAny("label").value_or(exchange.name);
  if (!label.empty()) arguments.Fail(CheckText("label", label, kMaxLabelBytes));
  if (query.FlagIfAny("increment").value_or(false)) {
    if (!key) query.Reject("key", "is required in order to increment");
    exchange.Ask(Increment{.key = key.value_or(""), .ignore = IgnoreReason(exchange)});
  } else if (key) {
    exchange.Ask(ReadCount{.key = *key});
  } else {
    exchange.Ask(ReadTotal{});
  }
  return [label](Exchange& done) {
    const Result& result = done.results.front();
    Reply& reply = done.reply;
    reply.content_type = "image/svg+xml; charset=utf-8";
    // Image proxies, GitHub's among them, each heed a different one of these.
    reply.cache_control = "no-store, no-cache, max-age=0, must-revalidate";
    reply.AddField("Content-Security-Policy", "default-src 'none'");
    reply.AddField("X-Content-Type-Options", "nosniff");
    if (result.reason != Reason::kNone)
      reply.AddField("Tally-Reason", tally::NameOf(result.reason));
    reply.body = DrawBadge(label, result.count);
  };
}

}  // namespace tally::http
