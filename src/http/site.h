// What all the connections of one server share.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "http/api.h"
#include "http/exchange.h"
#include "http/seats.h"
#include "http/services.h"

namespace tally::http {

struct Site {
  Services& services;
  Api& api;
  Seats& seats;
  std::size_t max_streams = 0;

  std::string date;  // For the Date field.
  // Exchanges are lent to connections, so an idle one holds none and a busy one allocates nothing.
  std::vector<std::unique_ptr<Exchange>> spare_exchanges;
  std::size_t running_bytes = 0;
  std::map<int, std::uint64_t> replies;  // By status.
};

}  // namespace tally::http
