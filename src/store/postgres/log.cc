#include "store/postgres/log.h"

#include <spdlog/spdlog.h>

namespace tally::postgres {

void LogInfo(std::string_view message) { spdlog::info(message); }
void LogWarning(std::string_view message) { spdlog::warn(message); }

}  // namespace tally::postgres
