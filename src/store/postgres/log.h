// Keeps spdlog's headers, which are slow to compile, in one source.
#pragma once

#include <string_view>

namespace tally::postgres {

void LogInfo(std::string_view message);
void LogWarning(std::string_view message);

}  // namespace tally::postgres
