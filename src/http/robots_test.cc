#include "http/robots.h"

#include <gtest/gtest.h>

namespace tally::http {
namespace {

TEST(Robots, AreThoseThatSaySo) {
  for (const char* agent : {
           "Mozilla/5.0 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)",
           "Googlebot",
           "Mozilla/5.0 (compatible; bingbot/2.0)",
           "Mozilla/5.0 (compatible; Baiduspider/2.0)",
           "Mozilla/5.0 AppleWebKit/537.36 (KHTML, like Gecko; compatible; GPTBot/1.2)",
           "DuckDuckBot-Https/1.1",
           "Slackbot-LinkExpanding 1.0",
           "TelegramBot (like TwitterBot)",
           "facebookexternalhit/1.1",
           "WhatsApp/2.23.20.0",
       }) {
    EXPECT_EQ(WhyIgnore({.user_agent = agent}), Reason::kBot) << agent;
  }
}

TEST(Robots, AreNotBrowsersAppsOrImageProxies) {
  for (const char* agent : {
           "",
           "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 HeadlessChrome/120.0 Safari/537.36",
           "Mozilla/5.0 (Linux; Android 10; CUBOT_X30) Chrome/120.0 Mobile Safari/537.36",
           "Mozilla/5.0 (Linux; Android 9; Cubot; wv) Chrome/120.0 Mobile Safari/537.36",
           "Botanist/3 CFNetwork/1410 Darwin/22.6.0",
           "curl/8.5.0",
           "node",
           "Dart/3.3 (dart:io)",
           "okhttp/4.12.0",
           "python-requests/2.31.0",
           "github-camo (876de43e)",
       }) {
    EXPECT_EQ(WhyIgnore({.user_agent = agent}), Reason::kNone) << agent;
  }
}

}  // namespace
}  // namespace tally::http
