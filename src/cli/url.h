// URLs as libcurl reads them, so that the host that is checked is the host that is called.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace tally::cli {

// The parts are decoded, and empty if absent.
struct Url {
  std::string scheme;
  std::string user;
  std::string password;
  std::string host;  // An IPv6 address has no brackets.
  std::string port;
  std::string path;
};

std::optional<Url> ParseUrl(const std::string& text);
bool IsLoopback(const Url& url);

// For a value in a query.
std::string PercentEncode(std::string_view text);

}  // namespace tally::cli
