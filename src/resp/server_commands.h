// What clients ask about a server before they trust it. See Command::plan.
#pragma once

#include <string_view>

#include "resp/commands.h"

namespace tally::resp {

// The release of Redis whose commands these are. Clients choose what to send by it.
inline constexpr std::string_view kRedisVersion = "7.2.0";

void Ping(Words words, Plan& plan, Client& client);
void Echo(Words words, Plan& plan, Client& client);
void Info(Words words, Plan& plan, Client& client);
void Config(Words words, Plan& plan, Client& client);
void DescribeCommands(Words words, Plan& plan, Client& client);

}  // namespace tally::resp
