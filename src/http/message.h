// The parts of an HTTP request that Tally looks at.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace tally::http {

enum class Method : std::uint8_t { kOther, kGet, kHead, kPost, kPatch, kDelete, kOptions };

// Of a field that was not sent, the text is empty.
struct Message {
  Method method = Method::kOther;
  bool http10 = false;
  bool keep_alive = false;
  bool expects_continue = false;
  bool accepts_gzip = false;
  bool prefetch = false;  // The browser says that nobody has opened this page.
  std::string path;       // Both still percent-encoded.
  std::string query;
  std::string authorization;
  std::string origin;
  std::string forwarded_for;
  std::string user_agent;
  std::string if_none_match;
  std::string body;

  // Nothing for the public, and empty if the Authorization field is malformed.
  [[nodiscard]] std::optional<std::string_view> bearer() const;

  // Makes it as new, but keeps the room in its texts.
  void Clear();
  [[nodiscard]] std::size_t bytes() const;
};

}  // namespace tally::http
