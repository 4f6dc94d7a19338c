#pragma once

#include <string>

#include "core/result.h"
#include "live/topic.h"

namespace tally::http {

// A topic's state as a server-sent event.
std::string FormatEvent(const live::Topic& topic, const Result& state);

}  // namespace tally::http
