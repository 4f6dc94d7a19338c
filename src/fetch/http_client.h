// Outgoing HTTP, on libcurl: for Google's APIs, for published keys and for the client commands.
#pragma once

#include <absl/time/time.h>

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.h"

namespace tally {

struct FetchRequest {
  std::string method = "GET";
  std::string url;
  std::vector<std::string> headers;  // "Name: value"
  std::string body;
  absl::Duration timeout = absl::Seconds(30);  // For the whole exchange; may be infinite.
  // If set, the body of a 2xx response goes here as it arrives. False ends the exchange.
  std::function<bool(std::string_view)> on_data;
  // Asked at least once a second. True ends the exchange.
  std::function<bool()> cancelled;
};

struct FetchResponse {
  int status = 0;
  std::string body;
  std::string cache_control;
};

// Blocks. Safe from any thread; connections are kept for later calls. It follows no redirect, and
// uses no proxy for loopback.
class HttpClient {
 public:
  HttpClient();
  ~HttpClient();
  HttpClient(const HttpClient&) = delete;
  HttpClient& operator=(const HttpClient&) = delete;

  // Any HTTP status is a success here. kUnavailable: the request was never sent. kOutcomeUnknown:
  // it may have been.
  absl::StatusOr<FetchResponse> Fetch(const FetchRequest& request);

 private:
  class Handles;
  std::unique_ptr<Handles> handles_;
};

}  // namespace tally
