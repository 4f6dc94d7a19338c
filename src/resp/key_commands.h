// Redis's plain keys, which are the counters of the board "default". See Command::plan.
#pragma once

#include "resp/commands.h"

namespace tally::resp {

void Incr(Words words, Plan& plan, Client& client);
void IncrBy(Words words, Plan& plan, Client& client);
void Decr(Words words, Plan& plan, Client& client);
void DecrBy(Words words, Plan& plan, Client& client);
void Get(Words words, Plan& plan, Client& client);
void MGet(Words words, Plan& plan, Client& client);
void Set(Words words, Plan& plan, Client& client);

// Here a name stands for both the plain key and the board of that name.
void Del(Words words, Plan& plan, Client& client);
void Exists(Words words, Plan& plan, Client& client);

}  // namespace tally::resp
