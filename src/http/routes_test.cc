#include "http/routes.h"

#include <absl/strings/ascii.h>
#include <gmock/gmock.h>

#include <boost/json/parse.hpp>
#include <set>
#include <string>

#include "http/files.h"

namespace tally::http {
namespace {

TEST(Routes, AreExactlyThoseOfTheOpenApiFile) {
  Reply file;
  Files(false).Serve({.path = "/openapi.json"}, file);
  const boost::json::object api = boost::json::parse(file.body).as_object();
  std::set<std::string> described;
  for (const auto& path : api.at("paths").as_object()) {
    for (const auto& method : path.value().as_object()) {
      described.insert(absl::AsciiStrToUpper(std::string(method.key())) + " " + path.key_c_str());
    }
  }
  std::set<std::string> served;
  for (const Route& route : Routes()) {
    served.insert(fmt::format("{} {}", NameOf(route.method), route.path));
  }
  EXPECT_EQ(described, served);
}

TEST(Routes, TakeOneWholeSegmentForAName) {
  std::string_view name;
  EXPECT_EQ(FindRoute(Method::kHead, "/v1/boards/top/top", name)->path, "/v1/boards/{board}/top");
  EXPECT_EQ(FindRoute(Method::kGet, "/v1/boards/top", name)->path, "/v1/boards/{board}");
  EXPECT_EQ(name, "top");
  for (const char* path : {"/v1/boards/", "/v1/boards//top", "/v1/boards/a/b/top", ""}) {
    EXPECT_EQ(FindRoute(Method::kGet, path, name), nullptr) << path;
  }
}

}  // namespace
}  // namespace tally::http
