// Tells the hits that no person made.
#pragma once

#include "core/operation.h"
#include "http/message.h"

namespace tally::http {

// kBot for a crawler or link previewer that says what it is, kPrefetch for a page that nobody has
// opened, else kNone. HTTP libraries and headless browsers count: apps and their tests use them.
Reason WhyIgnore(const Message& message);

}  // namespace tally::http
