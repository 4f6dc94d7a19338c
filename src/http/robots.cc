#include "http/robots.h"

#include <re2/re2.h>

namespace tally::http {
namespace {

bool IsCrawler(const std::string& user_agent) {
  // "bot" must end a product's name: Cubot makes phones, and an app may be called Botanist.
  static const RE2 kCrawler(
      R"((?i)(?:^|[^u]|[^c]u)bot(?:$|[/;)\-_.,@:]| +[(\d])|crawler|spider|slurp|archiver)"
      R"(|facebookexternalhit|meta-external|embedly|iframely|uripreview|bingpreview|^whatsapp/)"
      R"(|mediapartners-google|feedfetcher|googleother|google-inspectiontool|google-read-aloud)"
      R"(|chrome-lighthouse|chatgpt-user|claude-user|perplexity-user|scrapy|pingdom|uptime-?kuma)"
      R"(|\+https?://)",
      RE2::Latin1);
  return RE2::PartialMatch(user_agent, kCrawler);
}

}  // namespace

Reason WhyIgnore(const Message& message) {
  if (!message.user_agent.empty() && IsCrawler(message.user_agent)) return Reason::kBot;
  return message.prefetch ? Reason::kPrefetch : Reason::kNone;
}

}  // namespace tally::http
