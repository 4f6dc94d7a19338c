#include "core/key.h"

#include <gtest/gtest.h>

#include <array>
#include <random>

namespace tally {
namespace {

std::string PageOf(std::string_view url) {
  std::string scratch;
  const auto key = NormalizeKey({.url_keys = true, .keep_query = {"p", "lang"}}, url, scratch);
  return std::string(key.ok() ? *key : "refused");
}

TEST(Keys, EverySpellingOfAPageIsOneKey) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"/p/a/", "/p/a"},
      {"p/a", "/p/a"},
      {"/p/a/index.html", "/p/a"},
      {"HTTPS://www.example.com:8443/p//a", "/p/a"},
      {"//example.com/p/./x/../a", "/p/a"},
      {"https://example.com", "/"},
      {"https://example.com?p=/1", "/?p=/1"},
      {"/../..", "/"},
      {"/%E7%8C%ab", "/猫"},
      {"/cafe\u0301", "/caf\u00e9"},
      {"/a%20b+c", "/a b+c"},
      {"/a?fbclid=1#top?p=2", "/a"},
      {"/?utm=x&p=a+b&lang=es", "/?lang=es&p=a b"},
      {"/?p=%26%2B", "/?p=%26%2B"},
      {"/100%25", "/100%"},
      {"/%2541", "/%2541"},
      {"/a%2fb%3f%23%0a%ff", "/a%2Fb%3F%23%0A%FF"},
      {"/a?utm=" + std::string(2000, 'x'), "/a"},
      {"/" + std::string(1000, 'x'), "refused"},
      {"", "refused"},
  };
  for (const auto& [url, key] : cases) EXPECT_EQ(PageOf(url), key) << url;
}

TEST(Keys, NormalisingTwiceEqualsNormalisingOnce) {
  constexpr auto kPieces = std::to_array<std::string_view>(
      {"/",   "/",   ".",   "%",   "%25", "%2e", "%2F",        "%3F",    "%CC%81", "%C2",
       "%85", "%ff", "%0a", "%3D", "2",   "e",   "A",          "\u0301", "\u0338", "?",
       "?p=", "&p",  "=",   "+",   "#",   " ",   "index.html", "http:"});
  std::mt19937 random(1);
  for (int round = 0; round < 20'000; ++round) {
    std::string url;
    for (auto left = 1 + random() % 9; left > 0; --left) url += kPieces[random() % kPieces.size()];
    const std::string key = PageOf(url);
    ASSERT_EQ(PageOf(key), key) << url;
  }
}

TEST(Keys, EachControlAndInvalidByteIsFoundAtEachPlace) {
  for (int byte = 0; byte < 256; ++byte) {
    for (const std::size_t size : {1, 7, 8, 9, 17}) {
      for (std::size_t place = 0; place < size; ++place) {
        std::string text(size, '~');
        text[place] = static_cast<char>(byte);
        ASSERT_EQ(CheckText("key", text, 20).ok(), byte >= ' ' && byte <= '~') << Quote(text);
      }
    }
  }
  EXPECT_FALSE(CheckText("key", "\u0085", 20).ok());
  EXPECT_FALSE(CheckText("key", "\xed\xa0\x80", 20).ok());
  EXPECT_TRUE(CheckText("key", "猫 👍", 20).ok());
}

TEST(Keys, AQuotedTextIsShortAndPrintable) {
  EXPECT_EQ(Quote("猫\n\xff"), R"("猫\x0a\xff")");
  EXPECT_LT(Quote(std::string(5000, 'x')).size(), 110U);
}

}  // namespace
}  // namespace tally
