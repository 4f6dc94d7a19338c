#include "http/message.h"

#include <absl/strings/match.h>

#include <algorithm>
#include <array>

namespace tally::http {
namespace {

constexpr std::array kTexts = {
    &Message::path,          &Message::query,      &Message::authorization, &Message::origin,
    &Message::forwarded_for, &Message::user_agent, &Message::if_none_match, &Message::body};

}  // namespace

std::optional<std::string_view> Message::bearer() const {
  constexpr std::string_view kScheme = "Bearer ";
  // Behind a proxy that asks for a password, browsers send that along.
  if (authorization.empty() || absl::StartsWithIgnoreCase(authorization, "Basic ")) return {};
  if (!absl::StartsWithIgnoreCase(authorization, std::string(kScheme))) return "";
  const std::string_view field = authorization;
  return field.substr(std::min(field.size(), field.find_first_not_of(' ', kScheme.size())));
}

void Message::Clear() {
  method = Method::kOther;
  http10 = keep_alive = expects_continue = accepts_gzip = prefetch = false;
  for (const auto text : kTexts) (this->*text).clear();
}

std::size_t Message::bytes() const {
  std::size_t sum = 0;
  for (const auto text : kTexts) sum += (this->*text).capacity();
  return sum;
}

}  // namespace tally::http
