// Named tokens. A secret is "tally_NAME_RANDOM", so it says which mark to check it against.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "core/error.h"
#include "core/records.h"
#include "core/result.h"
#include "core/rights.h"

namespace tally {

struct Token {
  std::string name;
  std::string secret_digest;
  Grants grants;
};

// From the JSON of CreateToken, as yet without a secret.
absl::StatusOr<Token> ParseToken(std::string_view json);
absl::Status CheckTokenName(std::string_view name);

std::string MakeSecret(std::string_view name, std::uint64_t random, std::uint64_t more_random);
// Empty if it is not shaped like a named token's secret.
std::string_view NameInSecret(std::string_view secret);

// The value of a kToken mark.
std::string EncodeToken(const Token& token);
absl::StatusOr<Token> DecodeToken(std::string_view name, std::string_view value);
MarkName TokenMarkName(std::string_view name);

TokenInfo InfoOf(const Token& token);

// With all that they imply. The empty name stands for the server, which only "*" reaches.
Rights RightsOn(const Grants& grants, std::string_view board);

}  // namespace tally
