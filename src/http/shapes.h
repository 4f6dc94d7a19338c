// Arguments and replies that several routes share.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "http/arguments.h"
#include "http/exchange.h"
#include "http/json_writer.h"

namespace tally::http {

// False, with the mistake noted, if the caller may not send or ask for this many.
bool CheckItems(const Exchange& exchange, Arguments& arguments, std::string_view what,
                std::size_t items);

// All time if there is no text.
Window WindowOf(Arguments& arguments, OptionalText text);

// The field `items`.
void WriteItems(JsonObject& object, std::span<const RankedItem> items);

void RenderEmpty(Exchange& exchange);

}  // namespace tally::http
