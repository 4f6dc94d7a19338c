// A reply, and its bytes on the wire. Errors are mapped to replies here and nowhere else.
#pragma once

#include <absl/time/time.h>

#include <memory>
#include <string>
#include <string_view>

#include "core/error.h"
#include "http/feed.h"
#include "http/message.h"

namespace tally::http {

struct Reply {
  static constexpr std::string_view kJson = "application/json";
  static constexpr std::string_view kNoStore = "no-store";

  int status = 200;
  std::string_view content_type = kJson;  // Both are literals.
  std::string_view cache_control = kNoStore;
  std::string fields;  // Further ones, as whole lines.
  std::string body;
  bool streamed = false;       // Its length is unknown, and it ends the connection.
  std::unique_ptr<Feed> feed;  // The streamed body, unless the request was a HEAD.

  // Makes it as new, but keeps the room in its texts.
  void Clear();
  // `value` must not be a caller's text.
  void AddField(std::string_view name, std::string_view value);
  // Makes it a streamed one, which proxies are to pass on as it comes.
  void Stream(std::string_view type);
  // Replaces whatever it held.
  void Fail(const absl::Status& error);
};

// The value of a Date field.
std::string FormatDate(absl::Time time);

// Appends the head and, unless it is streamed, the body. `last` if the connection ends after it.
void AppendReply(const Message& request, const Reply& reply, std::string_view date, bool last,
                 std::string& out);

// Appends a piece of a streamed body, or with an empty one its end.
void AppendPiece(std::string_view piece, bool chunked, std::string& out);

}  // namespace tally::http
