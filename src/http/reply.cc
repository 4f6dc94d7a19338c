#include "http/reply.h"

#include <fmt/format.h>

#include <boost/beast/http/status.hpp>
#include <iterator>

#include "http/json_writer.h"

namespace tally::http {
namespace {

int StatusOf(ErrorCode code) {
  switch (code) {
    case ErrorCode::kInvalid:
      return 400;
    case ErrorCode::kUnauthorized:
      return 401;
    case ErrorCode::kForbidden:
      return 403;
    case ErrorCode::kNotFound:
      return 404;
    case ErrorCode::kIdConflict:
    case ErrorCode::kCountChanged:
    case ErrorCode::kOverflow:
    case ErrorCode::kSettingLocked:
      return 409;
    case ErrorCode::kTooLarge:
      return 413;
    case ErrorCode::kRateLimited:
    case ErrorCode::kTooManyKeys:
      return 429;
    case ErrorCode::kUnavailable:
      return 503;
    case ErrorCode::kOutcomeUnknown:
      return 504;
  }
  return 500;
}

void AppendStatusLine(int status, std::string& out) {
  if (status == 200) {
    out += "HTTP/1.1 200 OK";
    return;
  }
  const std::string_view reason =
      boost::beast::http::obsolete_reason(static_cast<boost::beast::http::status>(status));
  fmt::format_to(std::back_inserter(out), "HTTP/1.1 {} {}", status, reason);
}

}  // namespace

void Reply::Clear() {
  status = 200;
  content_type = kJson;
  cache_control = kNoStore;
  fields.clear();
  body.clear();
  streamed = false;
  feed.reset();
}

void Reply::AddField(std::string_view name, std::string_view value) {
  fields.append(name).append(": ").append(value).append("\r\n");
}

void Reply::Stream(std::string_view type) {
  streamed = true;
  content_type = type;
  cache_control = "no-store, no-cache, no-transform";
  AddField("X-Accel-Buffering", "no");
}

void Reply::Fail(const absl::Status& error) {
  Clear();
  const ErrorCode code = CodeOf(error);
  status = StatusOf(code);
  if (code == ErrorCode::kUnauthorized) AddField("WWW-Authenticate", "Bearer");
  std::optional<int> retry_after = RetryAfterSeconds(error);
  if (code == ErrorCode::kRateLimited || code == ErrorCode::kUnavailable) {
    retry_after = retry_after.value_or(1);
  }
  if (retry_after) {
    AddField("Retry-After", fmt::to_string(*retry_after));
    AddField("Access-Control-Expose-Headers", "Retry-After");
  }
  JsonObject(body).Object("error").Text("code", NameOf(code)).Text("message", MessageOf(error));
}

std::string FormatDate(absl::Time time) {
  return absl::FormatTime("%a, %d %b %Y %H:%M:%S GMT", time, absl::UTCTimeZone());
}

void AppendReply(const Message& request, const Reply& reply, std::string_view date, bool last,
                 std::string& out) {
  AppendStatusLine(reply.status, out);
  const bool has_body = reply.status != 204 && reply.status != 304;
  if (has_body) {
    out.append("\r\nContent-Type: ").append(reply.content_type);
    if (!reply.streamed) {
      const fmt::format_int length(reply.body.size());
      out.append("\r\nContent-Length: ").append(length.data(), length.size());
    } else if (!request.http10) {
      out += "\r\nTransfer-Encoding: chunked";
    }
  }
  out.append("\r\nDate: ").append(date).append("\r\nCache-Control: ").append(reply.cache_control);
  // No call is authorised by a cookie, so any page may read what it is allowed to ask for.
  out += "\r\nAccess-Control-Allow-Origin: *\r\n";
  if (last) {
    out += "Connection: close\r\n";
  } else if (request.http10) {
    out += "Connection: keep-alive\r\n";
  }
  out.append(reply.fields).append("\r\n");
  if (has_body && request.method != Method::kHead) out += reply.body;
}

void AppendPiece(std::string_view piece, bool chunked, std::string& out) {
  if (!chunked) {
    out += piece;
  } else {
    out.append(fmt::format("{:x}\r\n", piece.size())).append(piece).append("\r\n");
  }
}

}  // namespace tally::http
