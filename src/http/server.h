// The HTTP API, its event streams and the files for browsers.
#pragma once

#include <cstddef>
#include <memory>

#include "core/error.h"
#include "http/options.h"
#include "net/dispatcher.h"
#include "net/listener.h"

namespace tally {

// For the loop's thread alone. Before it is destroyed the engine must be stopped, and afterwards
// the loop must not run again.
class HttpServer {
 public:
  // A malformed trusted proxy is kInvalid.
  static absl::StatusOr<std::unique_ptr<HttpServer>> Create(Dispatcher& dispatcher,
                                                            const HttpOptions& options);
  ~HttpServer();
  HttpServer(const HttpServer&) = delete;
  HttpServer& operator=(const HttpServer&) = delete;

  void Accept(Socket socket);

  // Closes idle connections and streams now, and the others once their replies have left.
  void Stop();

  [[nodiscard]] std::size_t connections() const;

 private:
  class Parts;
  explicit HttpServer(std::unique_ptr<Parts> parts);

  std::unique_ptr<Parts> parts_;
};

}  // namespace tally
