// RSA signatures with SHA-256, as JSON Web Tokens carry them.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

struct evp_pkey_st;

namespace tally {

// Immutable, and safe from any thread.
class RsaKey {
 public:
  // From a private key in PEM form.
  static std::optional<RsaKey> FromPem(std::string_view pem);
  // From a public key's big-endian numbers.
  static std::optional<RsaKey> FromNumbers(std::string_view modulus, std::string_view exponent);

  [[nodiscard]] bool Verifies(std::string_view text, std::string_view signature) const;
  // The signed token of these two JSON objects. The key must be a private one.
  [[nodiscard]] std::optional<std::string> SignToken(std::string_view header,
                                                     std::string_view claims) const;

 private:
  explicit RsaKey(evp_pkey_st* key);

  std::shared_ptr<evp_pkey_st> key_;
};

}  // namespace tally
