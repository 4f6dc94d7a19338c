// Redis's sorted sets, which are boards, and Tally's own increment. See Command::plan.
#pragma once

#include "resp/commands.h"

namespace tally::resp {

void ZIncrBy(Words words, Plan& plan, Client& client);
void TallyIncr(Words words, Plan& plan, Client& client);
void ZAdd(Words words, Plan& plan, Client& client);
void ZRem(Words words, Plan& plan, Client& client);
void ZScore(Words words, Plan& plan, Client& client);
void ZMScore(Words words, Plan& plan, Client& client);
void ZCard(Words words, Plan& plan, Client& client);

}  // namespace tally::resp
