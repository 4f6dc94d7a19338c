// Requests, queries, JSON bodies and forwarded addresses: any bytes crash nothing.
#include <cstdint>

#include "http/address.h"
#include "http/message_parser.h"
#include "http/values.h"

namespace tally::http {
namespace {

void ReadMessages(std::string_view bytes) {
  MessageParser parser([](std::string_view /*path*/) { return std::size_t{1000}; });
  while (true) {
    Message message;
    parser.Begin(message);
    const absl::StatusOr<std::size_t> used = parser.Put(bytes);
    if (!used.ok() || !parser.done()) return;
    TALLY_CHECK(*used > 0 && *used <= bytes.size());
    bytes.remove_prefix(*used);
  }
}

void ReadValues(std::string_view text) {
  Request request;
  std::vector<Value> values;
  if (!ReadQuery(text, request, values).ok()) values.clear();
  if (!JsonReader().Read(text, request, values).ok()) return;
  for (std::size_t i = 0; i < values.size(); ++i) {
    TALLY_CHECK(values[i].end > i && values[i].end <= values.size());
  }
}

void ReadAddresses(std::string_view text) {
  const std::vector<std::string> ranges = {"127.0.0.0/8"};
  const Address visitor =
      TrustedProxies::Parse(ranges).value().Visitor(*Address::Parse("127.0.0.1"), text);
  TALLY_CHECK(Address::Parse(visitor.ToString())->bytes == visitor.bytes);
  TrustedProxies::Parse(std::vector{std::string(text)}).IgnoreError();
}

}  // namespace
}  // namespace tally::http

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  tally::http::ReadMessages(text);
  tally::http::ReadValues(text);
  tally::http::ReadAddresses(text);
  return 0;
}
