// A running server, as the client commands reach it.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "cli/command.h"
#include "fetch/http_client.h"

namespace tally::cli {

Parameter UrlFlag();
// A command's own parameters, then those that say which server to call.
std::vector<Parameter> WithServerFlags(std::vector<Parameter> parameters);

// Safe from any thread. A reply other than 200 is a failure with the server's code and message.
class Client {
 public:
  // Without TALLY_TOKEN it uses the embedded store's admin token, but only towards loopback.
  static absl::StatusOr<Client> From(const Arguments& arguments);

  // Gives the body of the reply.
  absl::StatusOr<std::string> Call(std::string_view method, std::string_view path,
                                   std::string body = {}) const;
  // For a call that is safe to send again: outlasts a short outage.
  absl::StatusOr<std::string> Insist(std::string_view method, std::string_view path,
                                     const std::string& body = {}) const;
  // Hands on the reply to a GET as it arrives. Fails once `patience` passes in silence, or
  // `cancelled` says so.
  absl::Status Stream(std::string_view path, absl::Duration patience,
                      const std::function<absl::Status(std::string_view)>& on_data,
                      const std::function<bool()>& cancelled = {}) const;

 private:
  absl::StatusOr<std::string> Send(std::string_view path, FetchRequest request) const;

  std::string url_;
  std::string token_;
  std::string token_hint_;  // What to tell the user if the server does not accept the token.
  std::unique_ptr<HttpClient> http_ = std::make_unique<HttpClient>();
};

// Whether the same call may succeed in a moment.
bool MayPass(const absl::Status& failure);

// /v1/boards/BOARD, from the argument of that name.
absl::StatusOr<std::string> BoardPath(const Arguments& arguments);

// Runs job(0) to job(count - 1), a few at a time so that the server is never idle. After a failure
// it starts no more.
absl::Status Overlap(std::size_t count, const std::function<absl::Status(std::size_t)>& job);

}  // namespace tally::cli
