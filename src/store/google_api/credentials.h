// Access tokens from Google's Application Default Credentials: the file that
// GOOGLE_APPLICATION_CREDENTIALS names, else gcloud's own, else the metadata server.
#pragma once

#include <functional>
#include <mutex>
#include <string>

#include "core/environment.h"
#include "fetch/http_client.h"

namespace tally::google {

// Safe from any thread. Nothing is looked for until a token is needed.
class Credentials {
 public:
  using Fetch = std::function<absl::StatusOr<FetchResponse>(FetchRequest)>;

  Credentials(Fetch fetch, Environment environment)
      : fetch_(std::move(fetch)), environment_(std::move(environment)) {}

  // Blocks when it has to get a new one.
  absl::StatusOr<std::string> Token();
  // The API refused the last one.
  void Forget();

 private:
  absl::Status Renew();

  const Fetch fetch_;
  const Environment environment_;
  std::mutex mutex_;
  std::string token_;
  absl::Time expiry_ = absl::InfinitePast();
  absl::Time renewal_ = absl::InfinitePast();
  absl::Status failure_;
};

}  // namespace tally::google
