// Calls to Google's REST APIs: credentials, time limits, back-off, and errors that say what to do.
#pragma once

#include <absl/time/time.h>

#include <atomic>
#include <boost/json/value.hpp>
#include <cstdint>
#include <string>
#include <string_view>

#include "core/environment.h"
#include "fetch/http_client.h"
#include "store/google_api/address.h"
#include "store/google_api/credentials.h"
#include "store/store.h"

namespace tally::google {

struct Api {
  std::string name;  // For messages.
  std::string role;  // The IAM role that allows the calls.
  Endpoint endpoint;
  std::string routing;  // The value of x-goog-request-params.
};

// Safe from any thread.
class RestClient {
 public:
  explicit RestClient(Environment environment);

  // For a call that may be repeated: tries again, with jitter, while the failure may pass.
  absl::StatusOr<boost::json::value> Read(const Api& api, std::string_view path,
                                          const boost::json::value& body);
  // Sends once. A failed precondition, contention and a rate limit are all kConflict.
  CommitResult Write(const Api& api, std::string_view path, const boost::json::value& body);

  // Calls under way and later ones give up once this much time has passed.
  void StopAfter(absl::Duration grace);
  [[nodiscard]] bool stopped() const;

 private:
  struct Reply;
  Reply Call(const Api& api, std::string_view path, const std::string& body,
             absl::Duration timeout);
  absl::StatusOr<FetchResponse> Fetch(FetchRequest request);
  [[nodiscard]] absl::Duration time_left() const;

  const Environment environment_;
  HttpClient http_;
  Credentials credentials_;
  // In Unix microseconds, or 0.
  std::atomic<std::int64_t> stop_at_ = 0;
  std::atomic<std::int64_t> exhausted_since_ = 0;
};

// A random pause that doubles with each failure, up to `longest`.
absl::Duration BackOff(int failures, absl::Duration longest, const Environment& environment);

}  // namespace tally::google
