// Finds out whom a Firebase ID token stands for, without holding up the loop.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

#include "core/string_map.h"
#include "fetch/id_token.h"
#include "http/workers.h"

namespace tally::http {

// Whether a bearer token is a JWT rather than one of Tally's own.
bool IsIdToken(std::string_view bearer);

// For the loop's thread alone. The audience of a token is its project, and the subject its user.
class FirebaseUsers {
 public:
  FirebaseUsers(boost::asio::io_context& loop, std::string keys_url, Environment environment);
  ~FirebaseUsers();
  FirebaseUsers(const FirebaseUsers&) = delete;
  FirebaseUsers& operator=(const FirebaseUsers&) = delete;

  // Null unless the token was verified lately and has not expired. Valid until the next turn.
  [[nodiscard]] const IdToken* Find(std::string_view token) const;

  // Calls `done` in a later turn of the loop. `token` must live until then.
  void Verify(std::string_view token, std::function<void(const absl::StatusOr<IdToken>&)> done);

 private:
  void Remember(std::string_view token, const IdToken& user);

  Environment environment_;
  IdTokenVerifier verifier_;
  StringMap<IdToken> verified_;
  std::size_t verified_bytes_ = 0;
  Workers workers_;
};

}  // namespace tally::http
