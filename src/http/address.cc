#include "http/address.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <arpa/inet.h>

#include <algorithm>

#include "core/key.h"
#include "core/string_map.h"

namespace tally::http {
namespace {

constexpr int kMappedBits = 96;
constexpr std::size_t kMappedBytes = kMappedBits / 8;

constexpr AddressRange V4Range(unsigned char first, unsigned char second, int bits) {
  return {{{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff, first, second}}, kMappedBits + bits};
}

constexpr AddressRange kAllV4 = V4Range(0, 0, 0);
constexpr auto kLoopback = std::to_array<AddressRange>({
    V4Range(127, 0, 8),
    {{{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1}}, 128},
});
constexpr auto kPrivate = std::to_array<AddressRange>({
    V4Range(10, 0, 8),
    V4Range(172, 16, 12),
    V4Range(192, 168, 16),
    V4Range(169, 254, 16),
    {{{0xfc}}, 7},
    {{{0xfe, 0x80}}, 10},
});

bool AnyContains(std::span<const AddressRange> ranges, const Address& address) {
  return std::ranges::any_of(ranges, [&](const auto& range) { return range.Contains(address); });
}

std::optional<Address> ParseBareAddress(std::string_view text) {
  const std::string terminated(text);
  Address address = kAllV4.base;
  if (inet_pton(AF_INET, terminated.c_str(), &address.bytes[kMappedBytes]) == 1 ||
      inet_pton(AF_INET6, terminated.c_str(), address.bytes.data()) == 1) {
    return address;
  }
  return std::nullopt;
}

std::optional<AddressRange> ParseRange(std::string_view text) {
  const std::size_t slash = text.find('/');
  const std::optional<Address> base = ParseBareAddress(text.substr(0, slash));
  if (!base) return std::nullopt;
  const int width = text.find(':') == text.npos ? 32 : 128;
  int bits = width;
  if (slash != text.npos && !absl::SimpleAtoi(AbslView(text.substr(slash + 1)), &bits)) return {};
  if (bits < 0 || bits > width) return std::nullopt;
  return AddressRange{.base = *base, .bits = 128 - width + bits};
}

}  // namespace

std::optional<Address> Address::Parse(std::string_view text) {
  if (text.starts_with('[')) return ParseBareAddress(text.substr(1, text.find(']') - 1));
  return ParseBareAddress(std::ranges::count(text, ':') == 1 ? text.substr(0, text.find(':'))
                                                             : text);
}

bool Address::loopback() const { return AnyContains(kLoopback, *this); }

bool Address::local() const { return loopback() || AnyContains(kPrivate, *this); }

std::string_view Address::network() const {
  const std::string_view all(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  return kAllV4.Contains(*this) ? all.substr(kMappedBytes) : all.substr(0, 8);
}

std::string Address::ToString() const {
  std::array<char, INET6_ADDRSTRLEN> text{};
  const bool v4 = kAllV4.Contains(*this);
  return inet_ntop(v4 ? AF_INET : AF_INET6, &bytes[v4 ? kMappedBytes : 0], text.data(),
                   text.size());
}

bool AddressRange::Contains(const Address& address) const {
  const int whole = bits / 8;
  const int rest = bits % 8;
  return std::equal(base.bytes.begin(), base.bytes.begin() + whole, address.bytes.begin()) &&
         (rest == 0 || (base.bytes[whole] ^ address.bytes[whole]) >> (8 - rest) == 0);
}

absl::StatusOr<TrustedProxies> TrustedProxies::Parse(std::span<const std::string> ranges) {
  TrustedProxies proxies;
  for (const std::string& text : ranges) {
    const std::optional<AddressRange> range = ParseRange(text);
    if (!range) {
      return Error(
          ErrorCode::kInvalid,
          "--trusted-proxy {} is no address or CIDR range, such as 127.0.0.1 or 10.0.0.0/8",
          Quote(text));
    }
    proxies.ranges_.push_back(*range);
  }
  return proxies;
}

bool TrustedProxies::Contains(const Address& address) const {
  return AnyContains(ranges_, address);
}

Address TrustedProxies::Visitor(Address peer, std::string_view forwarded_for) const {
  while (!forwarded_for.empty() && Contains(peer)) {
    const std::size_t comma = forwarded_for.rfind(',');
    const auto last = absl::StripAsciiWhitespace(AbslView(forwarded_for.substr(comma + 1)));
    const std::optional<Address> hop = Address::Parse({last.data(), last.size()});
    if (!hop) break;
    peer = *hop;
    forwarded_for = forwarded_for.substr(0, comma == forwarded_for.npos ? 0 : comma);
  }
  return peer;
}

}  // namespace tally::http
