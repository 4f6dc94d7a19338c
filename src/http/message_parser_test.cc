#include "http/message_parser.h"

#include <gtest/gtest.h>

#include <string>

namespace tally::http {
namespace {

TEST(MessageParser, GivesTheSameMessageWhereverTheBytesAreSplit) {
  const std::string head =
      "POST /p?q=1 HTTP/1.1\r\nX-Forwarded-For: a\r\nAuthorization: Bearer t\r\n"
      "x-forwarded-for: b\r\n";
  for (const std::string& bytes :
       {head + "Content-Length: 5\r\n\r\nhello",
        head + "Transfer-Encoding: chunked\r\n\r\n2;x=y\r\nhe\r\n3\r\nllo\r\n0\r\n\r\n",
        head + "Transfer-Encoding: chunked\r\n\r\n5\r\nhello\r\n0\r\nX-Forwarded-For: c\r\n\r\n"}) {
    for (std::size_t first = 0; first < bytes.size(); ++first) {
      for (std::size_t second = first; second < bytes.size(); ++second) {
        Message message;
        MessageParser parser([](std::string_view /*path*/) { return std::size_t{5}; });
        parser.Begin(message);
        std::size_t used = 0;
        for (const std::size_t end : {first, second, bytes.size()}) {
          const auto step = parser.Put(std::string_view(bytes).substr(used, end - used));
          ASSERT_TRUE(step.ok()) << step.status() << " split at " << first << ", " << second;
          used += *step;
        }
        ASSERT_TRUE(parser.done()) << "split at " << first << ", " << second << " of " << bytes;
        ASSERT_EQ(used, bytes.size());
        ASSERT_EQ(fmt::format("{} {} {} {} {}", message.path, message.query, message.forwarded_for,
                              *message.bearer(), message.body),
                  "/p q=1 a,b t hello");
      }
    }
  }
}

}  // namespace
}  // namespace tally::http
