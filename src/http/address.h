// Who is at the other end: addresses, and the proxies whose word is taken for them.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.h"

namespace tally::http {

struct Address {
  std::array<unsigned char, 16> bytes{};  // IPv6, with IPv4 mapped into it.

  // Also with a port, as some proxies write it.
  static std::optional<Address> Parse(std::string_view text);

  [[nodiscard]] bool loopback() const;
  // Not reachable from the internet, so a visitor's only by way of a proxy.
  [[nodiscard]] bool local() const;
  // What limits count by: an IPv4 address or an IPv6 /64. A view of `bytes`.
  [[nodiscard]] std::string_view network() const;
  [[nodiscard]] std::string ToString() const;
};

struct AddressRange {
  Address base;
  int bits = 0;

  [[nodiscard]] bool Contains(const Address& address) const;
};

class TrustedProxies {
 public:
  // Each is an address or a CIDR range.
  static absl::StatusOr<TrustedProxies> Parse(std::span<const std::string> ranges);

  [[nodiscard]] bool Contains(const Address& address) const;

  // Follows X-Forwarded-For from the right, for as long as each hop is trusted.
  [[nodiscard]] Address Visitor(Address peer, std::string_view forwarded_for) const;

 private:
  std::vector<AddressRange> ranges_;
};

}  // namespace tally::http
