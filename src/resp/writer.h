// Spells replies in RESP2 or RESP3.
#pragma once

#include <absl/status/status.h>

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "resp/byte_queue.h"

namespace tally::resp {

inline constexpr std::string_view kSyntaxError = "ERR syntax error";
inline constexpr std::string_view kNotAnInteger = "ERR value is not an integer or out of range";
inline constexpr std::string_view kNoAuth = "NOAUTH Authentication required.";

class Writer : public ByteQueue {
 public:
  [[nodiscard]] bool resp3() const { return resp3_; }
  void set_resp3(bool resp3) { resp3_ = resp3; }

  void Ok() { Append("+OK\r\n"); }
  // `text` starts with a code such as ERR. It may hold what a client sent.
  void Error(std::string_view text);
  // The one place where Tally's errors become Redis's.
  void Error(const absl::Status& status);

  void Integer(std::int64_t value) { Line(':', value); }
  void Bulk(std::string_view text);
  void BulkInteger(std::int64_t value);
  // With all its digits, even where a double would round it.
  void Score(std::int64_t value) { resp3_ ? Line(',', value) : BulkInteger(value); }
  // For people to read, line breaks and all.
  void Text(std::string_view text);
  void Null() { Append(resp3_ ? "_\r\n" : "$-1\r\n"); }
  void NullArray() { Append(resp3_ ? "_\r\n" : "*-1\r\n"); }

  // Each is followed by its items.
  void Array(std::size_t items) { Line('*', static_cast<std::int64_t>(items)); }
  void Map(std::size_t pairs);

 private:
  void Line(char type, std::int64_t value);

  bool resp3_ = false;
};

}  // namespace tally::resp
