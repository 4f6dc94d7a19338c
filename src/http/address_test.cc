#include "http/address.h"

#include <gtest/gtest.h>

namespace tally::http {
namespace {

TEST(TrustedProxies, AreFollowedFromTheRightAndNoFurther) {
  const auto proxies =
      TrustedProxies::Parse(std::vector<std::string>{"10.0.0.0/9", "2001:db8:f::/48", "::1"});
  struct Case {
    const char* peer;
    const char* forwarded_for;
    const char* visitor;
  };
  for (const Case& each : std::to_array<Case>({
           {"10.127.0.1", "192.0.2.1", "192.0.2.1"},
           {"10.128.0.1", "192.0.2.1", "10.128.0.1"},
           {"::ffff:10.0.0.1", "198.51.100.1, 192.0.2.1:80 ,10.0.0.2", "192.0.2.1"},
           {"::1", "[2001:db8::7]:80, 2001:db8:f::1", "2001:db8::7"},
           {"10.0.0.1", "192.0.2.1, unknown", "10.0.0.1"},
           {"10.0.0.1", ",10.0.0.2", "10.0.0.2"},
           {"10.0.0.1", "[", "10.0.0.1"},
       })) {
    EXPECT_EQ(proxies->Visitor(*Address::Parse(each.peer), each.forwarded_for).ToString(),
              each.visitor);
  }
}

TEST(TrustedProxies, MustBeAddressesOrRanges) {
  for (const char* text : {"", "proxy", "10.0.0.0/", "10.0.0.0/33", "::/129", "10.0.0.1:80"}) {
    EXPECT_FALSE(TrustedProxies::Parse(std::vector<std::string>{text}).ok()) << text;
  }
}

}  // namespace
}  // namespace tally::http
