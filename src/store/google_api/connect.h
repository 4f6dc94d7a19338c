// The two databases that Google offers. The client must outlive them.
#pragma once

#include <memory>

#include "store/google_api/address.h"
#include "store/google_api/database.h"
#include "store/google_api/rest_client.h"

namespace tally::google {

inline constexpr std::size_t kParallelRequests = 16;

std::unique_ptr<Database> ConnectToFirestore(const Address& address, RestClient& client);
std::unique_ptr<Database> ConnectToDatastore(const Address& address, RestClient& client);

inline std::unique_ptr<Database> Connect(const Address& address, RestClient& client) {
  return address.mode == Mode::kFirestore ? ConnectToFirestore(address, client)
                                          : ConnectToDatastore(address, client);
}

}  // namespace tally::google
