#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

namespace tally {

// 128 bits of the SHA-256 of the parts joined, as 22 characters of base64url. It is how users, ids
// and token secrets are stored.
std::string Digest(std::initializer_list<std::string_view> parts);

// In a time that does not depend on where two secrets differ.
bool SecretsEqual(std::string_view a, std::string_view b);

}  // namespace tally
