#include "resp/parser.h"

#include <gmock/gmock.h>

#include <limits>
#include <string>

#include "resp/numbers.h"

namespace tally::resp {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using Found = Parser::Found;
using namespace std::string_view_literals;

TEST(Parser, GivesViewsOfTheFirstCommand) {
  const std::string_view input = "*3\r\n$3\r\nSET\r\n$0\r\n\r\n$4\r\n\r\n\0*\r\n*1\r\n"sv;
  Parser parser;
  ASSERT_EQ(parser.Parse(input, kLimitsAfterAuth), Found::kArray);
  EXPECT_THAT(parser.words(), ElementsAre("SET", "", "\r\n\0*"sv));
  EXPECT_EQ(parser.words()[0].data(), input.data() + 8);
  EXPECT_EQ(input.substr(parser.size()), "*1\r\n");
}

TEST(Parser, ResumesAfterAnyByteThoughTheInputMoves) {
  for (const std::string command :
       {"*2\r\n$4\r\nECHO\r\n$10\r\n0123456789\r\n", "ECHO 0123456789\r\n"}) {
    Parser parser;
    for (std::size_t size = 0; size < command.size(); ++size) {
      ASSERT_EQ(parser.Parse(command.substr(0, size), kLimitsAfterAuth), Found::kIncomplete);
    }
    ASSERT_NE(parser.Parse(command, kLimitsAfterAuth), Found::kIncomplete);
    EXPECT_THAT(parser.words(), ElementsAre("ECHO", "0123456789"));
    EXPECT_EQ(parser.size(), command.size());
  }
}

TEST(Parser, SplitsATypedLineAsRedisDoes) {
  Parser parser;
  ASSERT_EQ(parser.Parse(R"(  a "b c\x41\n\"" 'd\'\n' ""  e)"
                         "\n",
                         kLimitsAfterAuth),
            Found::kLine);
  EXPECT_THAT(parser.words(), ElementsAre("a", "b cA\n\"", "d'\\n", "", "e"));
  ASSERT_EQ(parser.Parse("\r\n", kLimitsAfterAuth), Found::kLine);
  EXPECT_THAT(parser.words(), ElementsAre());
}

TEST(Parser, NamesWhatIsMalformed) {
  const std::pair<std::string, std::string> cases[] = {
      {"*x\r\n", "invalid multibulk length"},
      {"*\r\n", "invalid multibulk length"},
      {"*99999999999999999999", "invalid multibulk length"},
      {"*11\r\n", "the limit is 10"},
      {"*1\r\n:1\r\n", "expected '$', got ':'"},
      {"*1\r\n$-1\r\n", "invalid bulk length"},
      {"*1\r\n$1\rx", "invalid bulk length"},
      {"*1\r\n$20000\r\n", "limit is 16384 bytes"},
      {"*2\r\n$9000\r\n" + std::string(9000, 'a') + "\r\n$9000\r\n", "limit is 16384 bytes"},
      {"*1\r\n$1\r\nab\r\n", "longer than its length"},
      {"GET \"a\r\n", "unbalanced quotes"},
      {"GET 'a'b\r\n", "unbalanced quotes"},
      {std::string(20000, 'a'), "too big inline request"},
  };
  for (const auto& [input, error] : cases) {
    Parser parser;
    ASSERT_EQ(parser.Parse(input, kLimitsBeforeAuth), Found::kMalformed) << input;
    EXPECT_THAT(std::string(parser.error()), HasSubstr(error));
  }
}

TEST(Parser, RecognisesHttp) {
  for (const char* line :
       {"GET / HTTP/1.1\r\n", "POST /\r\n", "Host: a\r\n", "PRI * HTTP/2.0\r\n"}) {
    EXPECT_EQ(Parser().Parse(line, kLimitsBeforeAuth), Found::kHttp) << line;
  }
}

TEST(Numbers, IntegersHaveOneSpelling) {
  EXPECT_EQ(ParseInteger("0"), 0);
  EXPECT_EQ(ParseInteger("-9223372036854775808"), std::numeric_limits<std::int64_t>::min());
  for (const char* text : {"", "-", "+1", "01", "-0", " 1", "1 ", "1.0", "9223372036854775808"}) {
    EXPECT_EQ(ParseInteger(text), std::nullopt) << text;
  }
}

TEST(Numbers, WholeScoresAreExactInAnySpelling) {
  const std::pair<const char*, std::int64_t> cases[] = {
      {"007", 7},
      {"+5", 5},
      {"1.0", 1},
      {"-2.", -2},
      {".5e1", 5},
      {"1200E-2", 12},
      {"-0.0", 0},
      {"0e99999999999999999999", 0},
      {"1e+18", 1'000'000'000'000'000'000},
      {"9007199254740993.0", 9'007'199'254'740'993},
      {"-9.223372036854775808e18", std::numeric_limits<std::int64_t>::min()},
  };
  for (const auto& [text, value] : cases) {
    EXPECT_EQ(ParseScore(text).fault, Score::Fault::kNone) << text;
    EXPECT_EQ(ParseScore(text).value, value) << text;
  }
}

TEST(Numbers, OtherScoresAreRefused) {
  for (const char* text : {"0.5", "1e-1", "1.0000000000000000001", "9223372036854775808", "1e19",
                           "1e99999999999999999999", "inf", "-Infinity"}) {
    EXPECT_EQ(ParseScore(text).fault, Score::Fault::kNotWhole) << text;
  }
  for (const char* text : {"", ".", "e1", "1e", "--1", "1 ", "nan", "1,000"}) {
    EXPECT_EQ(ParseScore(text).fault, Score::Fault::kNoNumber) << text;
  }
}

}  // namespace
}  // namespace tally::resp
