// The commands by which a client says who it is and how it wants replies. See Command::plan.
#pragma once

#include "resp/commands.h"

namespace tally::resp {

// Given a token, these two set Client::login and add its check, but leave the reply to FinishLogin.
void Auth(Words words, Plan& plan, Client& client);
void Hello(Words words, Plan& plan, Client& client);
void FinishLogin(const absl::Status& verdict, Client& client, Writer& out);

void ClientCommand(Words words, Plan& plan, Client& client);
void Select(Words words, Plan& plan, Client& client);
void Reset(Words words, Plan& plan, Client& client);
void Quit(Words words, Plan& plan, Client& client);

}  // namespace tally::resp
