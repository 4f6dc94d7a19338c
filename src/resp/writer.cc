#include "resp/writer.h"

#include <algorithm>
#include <charconv>
#include <string>

#include "core/error.h"

namespace tally::resp {
namespace {

constexpr std::size_t kMaxDigits = 20;  // With the sign.
constexpr std::size_t kMaxLineBytes = kMaxDigits + 3;

char* PutLineEnd(char* at) {
  at[0] = '\r';
  at[1] = '\n';
  return at + 2;
}

char* PutLine(char* at, char type, std::int64_t value) {
  *at++ = type;
  return PutLineEnd(std::to_chars(at, at + kMaxDigits, value).ptr);
}

}  // namespace

void Writer::Error(std::string_view text) {
  std::string line = fmt::format("-{}", text);
  std::ranges::replace_if(line, [](char letter) { return letter == '\r' || letter == '\n'; }, ' ');
  Append(line + "\r\n");
}

void Writer::Error(const absl::Status& status) {
  switch (const ErrorCode code = CodeOf(status)) {
    case ErrorCode::kInvalid:
      return Error(fmt::format("ERR {}", MessageOf(status)));
    case ErrorCode::kUnauthorized:
      return Error(kNoAuth);
    case ErrorCode::kForbidden:
      return Error(fmt::format("NOPERM {}", MessageOf(status)));
    case ErrorCode::kOverflow:
      return Error("ERR increment or decrement would overflow");
    default:
      // Never LOADING, TRYAGAIN or READONLY: clients resend after those, and would count twice.
      return Error(fmt::format("ERR {}: {}", NameOf(code), MessageOf(status)));
  }
}

void Writer::Bulk(std::string_view text) {
  char* const start = Room(kMaxLineBytes + text.size() + 2).data();
  char* const body = PutLine(start, '$', std::ssize(text));
  Commit(static_cast<std::size_t>(PutLineEnd(body + text.copy(body, text.size())) - start));
}

void Writer::BulkInteger(std::int64_t value) {
  // The length comes first but is known last, and only its own width need be known in advance.
  const bool two_digits = value > 999'999'999 || value < -99'999'999;
  char* const start = Room(2 * kMaxLineBytes).data();
  char* const body = start + (two_digits ? 5 : 4);
  char* const end = std::to_chars(body, body + kMaxDigits, value).ptr;
  PutLine(start, '$', end - body);
  Commit(static_cast<std::size_t>(PutLineEnd(end) - start));
}

void Writer::Text(std::string_view text) {
  if (!resp3_) return Bulk(text);
  Append(fmt::format("={}\r\ntxt:{}\r\n", text.size() + 4, text));
}

void Writer::Map(std::size_t pairs) {
  resp3_ ? Line('%', static_cast<std::int64_t>(pairs)) : Array(2 * pairs);
}

void Writer::Line(char type, std::int64_t value) {
  char* const start = Room(kMaxLineBytes).data();
  Commit(static_cast<std::size_t>(PutLine(start, type, value) - start));
}

}  // namespace tally::resp
