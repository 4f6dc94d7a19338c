// Speaks the Redis protocol on the connections that it is given.
#pragma once

#include <cstddef>
#include <memory>

#include "net/dispatcher.h"
#include "net/listener.h"

namespace tally {

namespace resp {
class Connections;
}

// For the loop's thread alone. Destroy it before the loop, and do not run the loop afterwards.
class RespServer {
 public:
  RespServer(Dispatcher& dispatcher, std::size_t max_connections);
  ~RespServer();

  // One too many is told so and closed.
  void Accept(Socket socket);
  // Starts no further command. Idle connections close now, and the others once their replies are
  // out.
  void Stop();

  [[nodiscard]] std::size_t connections() const;

 private:
  std::unique_ptr<resp::Connections> connections_;
};

}  // namespace tally
