#include "fetch/http_client.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <curl/curl.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <mutex>

namespace tally {
namespace {

constexpr std::size_t kMaxResponseBytes = 256U << 20U;
constexpr long kConnectTimeoutMs = 10'000;

using Easy = std::unique_ptr<CURL, decltype(&curl_easy_cleanup)>;

// One request and its response, as libcurl's callbacks see them.
struct Exchange {
  const FetchRequest* request = nullptr;
  CURL* easy = nullptr;
  std::string_view unsent;
  FetchResponse response;
  bool connected = false;
  bool ended_by_caller = false;
};

int StatusOfResponse(CURL* easy) {
  long status = 0;
  curl_easy_getinfo(easy, CURLINFO_RESPONSE_CODE, &status);
  return static_cast<int>(status);
}

std::size_t SendBody(char* buffer, std::size_t /*one*/, std::size_t room, Exchange* exchange) {
  const std::size_t size = exchange->unsent.copy(buffer, room);
  exchange->unsent.remove_prefix(size);
  return size;
}

std::size_t ReceiveBody(char* data, std::size_t /*one*/, std::size_t size, Exchange* exchange) {
  if (exchange->request->on_data && StatusOfResponse(exchange->easy) / 100 == 2) {
    exchange->ended_by_caller = !exchange->request->on_data({data, size});
    return exchange->ended_by_caller ? 0 : size;
  }
  if (exchange->response.body.size() + size > kMaxResponseBytes) return 0;
  exchange->response.body.append(data, size);
  return size;
}

std::size_t ReceiveHeader(char* data, std::size_t /*one*/, std::size_t size, Exchange* exchange) {
  constexpr absl::string_view kName = "cache-control:";
  const absl::string_view line(data, size);
  if (absl::StartsWithIgnoreCase(line, kName)) {
    exchange->response.cache_control =
        std::string(absl::StripAsciiWhitespace(line.substr(kName.size())));
  }
  return size;
}

int NoteConnection(Exchange* exchange, char* /*peer*/, char* /*local*/, int /*peer_port*/,
                   int /*local_port*/) {
  exchange->connected = true;
  return CURL_PREREQFUNC_OK;
}

int AskWhetherCancelled(Exchange* exchange, curl_off_t /*expected_in*/, curl_off_t /*in*/,
                        curl_off_t /*expected_out*/, curl_off_t /*out*/) {
  return exchange->request->cancelled && exchange->request->cancelled() ? 1 : 0;
}

std::string HostsWithoutProxy() {
  const char* listed = std::getenv("no_proxy");
  if (listed == nullptr) listed = std::getenv("NO_PROXY");
  if (listed != nullptr && std::string_view(listed) == "*") return listed;
  return fmt::format("localhost,127.0.0.1,127.0.0.0/8,::1,metadata.google.internal,{}",
                     listed == nullptr ? "" : listed);
}

void Configure(Exchange& exchange) {
  CURL* easy = exchange.easy;
  const FetchRequest& request = *exchange.request;
  curl_easy_setopt(easy, CURLOPT_URL, request.url.c_str());
  curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(easy, CURLOPT_PATH_AS_IS, 1L);
  curl_easy_setopt(easy, CURLOPT_TCP_KEEPALIVE, 1L);
  curl_easy_setopt(easy, CURLOPT_CONNECTTIMEOUT_MS, kConnectTimeoutMs);
  if (request.timeout != absl::InfiniteDuration()) {
    curl_easy_setopt(easy, CURLOPT_TIMEOUT_MS,
                     std::max<long>(1, absl::ToInt64Milliseconds(request.timeout)));
  }
  if (request.method == "HEAD") {
    curl_easy_setopt(easy, CURLOPT_NOBODY, 1L);
  } else if (request.method != "GET") {
    // Given a body that it can rewind, libcurl silently sends it again when a kept connection dies
    // before the response, and the request might count twice.
    curl_easy_setopt(easy, CURLOPT_POST, 1L);
    curl_easy_setopt(easy, CURLOPT_CUSTOMREQUEST, request.method.c_str());
    curl_easy_setopt(easy, CURLOPT_POSTFIELDSIZE_LARGE,
                     static_cast<curl_off_t>(request.body.size()));
    curl_easy_setopt(easy, CURLOPT_READFUNCTION, SendBody);
    curl_easy_setopt(easy, CURLOPT_READDATA, &exchange);
  }
  curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, ReceiveBody);
  curl_easy_setopt(easy, CURLOPT_WRITEDATA, &exchange);
  curl_easy_setopt(easy, CURLOPT_HEADERFUNCTION, ReceiveHeader);
  curl_easy_setopt(easy, CURLOPT_HEADERDATA, &exchange);
  curl_easy_setopt(easy, CURLOPT_PREREQFUNCTION, NoteConnection);
  curl_easy_setopt(easy, CURLOPT_PREREQDATA, &exchange);
  curl_easy_setopt(easy, CURLOPT_XFERINFOFUNCTION, AskWhetherCancelled);
  curl_easy_setopt(easy, CURLOPT_XFERINFODATA, &exchange);
  curl_easy_setopt(easy, CURLOPT_NOPROGRESS, 0L);
}

}  // namespace

// Idle libcurl handles, each of which keeps its connections.
class HttpClient::Handles {
 public:
  Easy Take() {
    const std::lock_guard lock(mutex_);
    if (idle_.empty()) return {curl_easy_init(), curl_easy_cleanup};
    Easy easy = std::move(idle_.back());
    idle_.pop_back();
    return easy;
  }

  void Return(Easy easy) {
    curl_easy_reset(easy.get());
    const std::lock_guard lock(mutex_);
    idle_.push_back(std::move(easy));
  }

  const std::string hosts_without_proxy = HostsWithoutProxy();

 private:
  std::mutex mutex_;
  std::vector<Easy> idle_;
};

HttpClient::HttpClient() : handles_(std::make_unique<Handles>()) {}
HttpClient::~HttpClient() = default;

absl::StatusOr<FetchResponse> HttpClient::Fetch(const FetchRequest& request) {
  Easy easy = handles_->Take();
  TALLY_CHECK(easy != nullptr);
  Exchange exchange{.request = &request, .easy = easy.get(), .unsent = request.body};
  Configure(exchange);

  curl_slist* headers = curl_slist_append(nullptr, "Expect:");
  for (const std::string& header : request.headers) {
    headers = curl_slist_append(headers, header.c_str());
  }
  std::array<char, CURL_ERROR_SIZE> detail{};
  curl_easy_setopt(easy.get(), CURLOPT_HTTPHEADER, headers);
  curl_easy_setopt(easy.get(), CURLOPT_ERRORBUFFER, detail.data());
  curl_easy_setopt(easy.get(), CURLOPT_NOPROXY, handles_->hosts_without_proxy.c_str());

  const CURLcode code = curl_easy_perform(easy.get());
  exchange.response.status = StatusOfResponse(easy.get());
  handles_->Return(std::move(easy));
  curl_slist_free_all(headers);

  if (code == CURLE_OK || exchange.ended_by_caller) return std::move(exchange.response);
  const char* cause = detail[0] == '\0' ? curl_easy_strerror(code) : detail.data();
  if (code == CURLE_SEND_FAIL_REWIND) cause = "the connection closed before a reply came";
  return MakeError(exchange.connected ? ErrorCode::kOutcomeUnknown : ErrorCode::kUnavailable,
                   cause);
}

}  // namespace tally
