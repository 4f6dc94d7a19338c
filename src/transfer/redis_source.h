// Reads counts from a Redis server, changing nothing there.
#pragma once

#include <string>

#include "transfer/rows.h"

namespace tally::transfer {

struct RedisSource {
  std::string host;
  int port = 6379;
  std::string user;
  std::string password;
  std::string database;  // Empty: the first.
  // A sorted set or a hash. With a * at its end, the plain keys that start so, less that start.
  std::string key;
};

absl::Status ReadRedis(const RedisSource& source, const RowSink& sink);

}  // namespace tally::transfer
