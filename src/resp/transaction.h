// MULTI queues commands, and EXEC plans them all into one request, which makes them one commit.
#pragma once

#include <string_view>

#include "resp/commands.h"

namespace tally::resp {

void Multi(Words words, Plan& plan, Client& client);
void Exec(Words words, Plan& plan, Client& client);
void Discard(Words words, Plan& plan, Client& client);

// Queues the bytes of a known command with the right number of words, and replies.
void Enqueue(std::string_view bytes, Plan& plan, Queue& queue);

}  // namespace tally::resp
