#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace tally {

struct HttpOptions {
  std::vector<std::string> trusted_proxies;  // Addresses or CIDR ranges.
  std::size_t max_connections = 50'000;
  // Loopback, trusted proxies and token holders are exempt.
  std::size_t max_connections_per_address = 256;
  std::string firebase_keys_url;
  bool demo = false;
};

}  // namespace tally
