// Asks Cloud Tasks to call this server back, and checks that a call comes from it.
#pragma once

#include <absl/time/time.h>

#include <string>
#include <string_view>

#include "fetch/id_token.h"
#include "store/google_api/rest_client.h"
#include "store/options.h"

namespace tally::google {

// Safe from any thread.
class CloudTasks {
 public:
  // Whether the options name a queue. It is an error to give only some of the three.
  static absl::StatusOr<bool> Wanted(const StoreOptions& options);

  // The client must outlive it.
  CloudTasks(const StoreOptions& options, RestClient& client);

  // The same body at the same time is one task, whichever servers ask and however often.
  absl::Status Schedule(std::string_view body, absl::Time time);

  // Checks a call's OIDC token. Its headers prove nothing.
  absl::Status Authenticate(std::string_view bearer);

  void Interrupt() { verifier_.Interrupt(); }

 private:
  RestClient& client_;
  const StoreOptions options_;
  const Api api_;
  IdTokenVerifier verifier_;
};

}  // namespace tally::google
