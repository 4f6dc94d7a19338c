#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "http/plans.h"
#include "http/services.h"
#include "http/shapes.h"

namespace tally::http {
namespace {

void RenderOk(Exchange& exchange) { JsonObject(exchange.reply.body).Text("status", "ok"); }

void RenderMetrics(Exchange& exchange) {
  std::vector<Metric> metrics = exchange.services.dispatcher.engine().Metrics();
  std::ranges::move(exchange.services.metrics(), std::back_inserter(metrics));
  exchange.reply.content_type = "text/plain; version=0.0.4; charset=utf-8";
  const auto out = std::back_inserter(exchange.reply.body);
  std::string_view previous;
  for (const Metric& metric : metrics) {
    if (std::exchange(previous, metric.name) != metric.name) {
      fmt::format_to(out, "# HELP {0} {1}\n# TYPE {0} {2}\n", metric.name, metric.help,
                     metric.name.ends_with("_total") ? "counter" : "gauge");
    }
    const std::string labels = metric.labels.empty() ? "" : fmt::format("{{{}}}", metric.labels);
    fmt::format_to(out, "{}{} {}\n", metric.name, labels, metric.value);
  }
}

}  // namespace

Render PlanHealth(Exchange& /*exchange*/, Arguments& /*arguments*/) { return RenderOk; }

Render PlanReadiness(Exchange& /*exchange*/, Arguments& /*arguments*/) {
  return [](Exchange& done) {
    // Anyone may ask, and the cause may name files or hosts.
    if (done.services.dispatcher.engine().Health().ok()) return RenderOk(done);
    done.reply.Fail(
        Error(ErrorCode::kUnavailable, "the store takes no writes; see the server's log"));
  };
}

Render PlanMetrics(Exchange& exchange, Arguments& /*arguments*/) {
  exchange.Ask(Authorize{Right::kAdmin});
  return RenderMetrics;
}

Render PlanRollUp(Exchange& exchange, Arguments& /*arguments*/) {
  exchange.Ask(
      RunTask{.bearer = exchange.message.bearer().value_or(""), .body = exchange.message.body});
  return RenderEmpty;
}

}  // namespace tally::http
