// The flags of `tally serve`.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "store/options.h"

namespace tally {

// Beside the embedded store's files, mode 0600, if TALLY_TOKEN is not set. Client commands read it.
inline constexpr const char* kAdminTokenFile = "admin-token";

struct ServeOptions {
  StoreOptions store;
  std::string listen = "127.0.0.1:8259";  // Port 0 picks a free one.
  std::string redis_listen;               // Empty: off.
  std::vector<std::string> trusted_proxies;
  std::string admin_token;
  std::size_t max_connections = 50'000;
  std::size_t max_connections_per_address = 256;
  // Where Google publishes the keys that sign Firebase ID tokens.
  std::string firebase_keys_url =
      "https://www.googleapis.com/service_accounts/v1/jwk/securetoken@system.gserviceaccount.com";
  bool demo = false;
};

}  // namespace tally
