// The sorted-set commands that read a board's ranking. See Command::plan.
#pragma once

#include "resp/commands.h"

namespace tally::resp {

void ZRank(Words words, Plan& plan, Client& client);
void ZRevRank(Words words, Plan& plan, Client& client);
void ZRange(Words words, Plan& plan, Client& client);
void ZRevRange(Words words, Plan& plan, Client& client);

}  // namespace tally::resp
