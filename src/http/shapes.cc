#include "http/shapes.h"

namespace tally::http {

bool CheckItems(const Exchange& exchange, Arguments& arguments, std::string_view what,
                std::size_t items) {
  if (items <= exchange.max_items()) return true;
  arguments.Fail(Error(ErrorCode::kInvalid, "too many items: {} comes to {}, and the limit is {}{}",
                       what, items, exchange.max_items(),
                       exchange.caller.token.empty() ? " without a token" : ""));
  return false;
}

Window WindowOf(Arguments& arguments, OptionalText text) {
  return text ? arguments.Check(ParseWindow(*text)) : Window();
}

void WriteItems(JsonObject& object, std::span<const RankedItem> items) {
  JsonArray array = object.Array("items");
  for (const RankedItem& item : items) {
    array.Object()
        .NumberIfAny("rank", item.rank > 0 ? std::optional(item.rank) : std::nullopt)
        .Text("key", item.key)
        .Number("count", item.count)
        .TextIfAny("title", item.title);
  }
}

void RenderEmpty(Exchange& exchange) { exchange.reply.body = "{}"; }

}  // namespace tally::http
