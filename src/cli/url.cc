#include "cli/url.h"

#include <arpa/inet.h>
#include <curl/curl.h>

#include <memory>

namespace tally::cli {
namespace {

std::string TakeFromCurl(char* text) {
  const std::unique_ptr<char, void (*)(void*)> owned(text, curl_free);
  return owned ? owned.get() : "";
}

}  // namespace

std::optional<Url> ParseUrl(const std::string& text) {
  const std::unique_ptr<CURLU, void (*)(CURLU*)> url(curl_url(), curl_url_cleanup);
  if (curl_url_set(url.get(), CURLUPART_URL, text.c_str(), CURLU_NON_SUPPORT_SCHEME) != CURLUE_OK) {
    return std::nullopt;
  }
  const auto part = [&](CURLUPart which) {
    char* value = nullptr;
    curl_url_get(url.get(), which, &value, CURLU_URLDECODE);
    return TakeFromCurl(value);
  };
  std::string host = part(CURLUPART_HOST);
  if (host.starts_with('[')) host = host.substr(1, host.size() - 2);
  return Url{part(CURLUPART_SCHEME), part(CURLUPART_USER), part(CURLUPART_PASSWORD),
             std::move(host),        part(CURLUPART_PORT), part(CURLUPART_PATH)};
}

bool IsLoopback(const Url& url) {
  in_addr address{};
  return url.host == "localhost" || url.host == "::1" ||
         (inet_pton(AF_INET, url.host.c_str(), &address) == 1 &&
          ntohl(address.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET);
}

std::string PercentEncode(std::string_view text) {
  return TakeFromCurl(curl_easy_escape(nullptr, std::string(text).c_str(), 0));
}

}  // namespace tally::cli
