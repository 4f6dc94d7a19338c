// Verifies the ID tokens that Google signs: Firebase users', and Cloud Tasks' OIDC tokens.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "core/environment.h"
#include "core/error.h"

namespace tally {

// The caller checks that these are the ones it expects.
struct IdToken {
  std::string issuer;
  std::string audience;
  std::string subject;
  std::string email;  // Empty unless verified.
  absl::Time expiry;
};

// Safe from any thread.
class IdTokenVerifier {
 public:
  // `keys_url` serves a JSON Web Key Set. It is fetched when first needed, kept for as long as its
  // Cache-Control allows, and fetched for an unknown key id at most once a minute.
  IdTokenVerifier(std::string keys_url, Environment environment);
  ~IdTokenVerifier();
  IdTokenVerifier(const IdTokenVerifier&) = delete;
  IdTokenVerifier& operator=(const IdTokenVerifier&) = delete;

  // Checks the RS256 signature and the times. May block to fetch the keys. A bad token is
  // kUnauthorized; keys that cannot be had, kUnavailable.
  absl::StatusOr<IdToken> Verify(std::string_view token);

  // Fetches under way and later ones give up within about a second.
  void Interrupt();

 private:
  class Keys;
  std::unique_ptr<Keys> keys_;
};

}  // namespace tally
