#include "http/files.h"

#include <functional>

namespace tally {
extern const std::string_view kOpenApiJson;
}

namespace tally::http {

Files::Files(bool demo) {
  for (const WebAsset& asset : WebAssets()) {
    if (demo || !asset.demo) Add(asset);
  }
  Add({.path = "/openapi.json", .content_type = Reply::kJson, .body = kOpenApiJson});
}

void Files::Add(const WebAsset& asset) {
  // Unlike Abseil's, this hash is the same on every server of one build.
  const std::size_t hash = std::hash<std::string_view>{}(asset.body);
  files_[asset.path] = {.asset = asset, .tag = fmt::format("\"{:x}\"", hash)};
}

void Files::Serve(const Message& request, Reply& reply) const {
  const auto& [asset, tag] = files_.at(request.path);
  reply.content_type = asset.content_type;
  // Every page of a site loads the script, and need not ask each time. The dashboard's files must
  // match one another after an upgrade.
  reply.cache_control = asset.path == "/tally.js" ? "public, max-age=3600" : "no-cache";
  reply.AddField("ETag", tag);
  reply.AddField("X-Content-Type-Options", "nosniff");
  if (asset.content_type.starts_with("text/html")) {
    reply.AddField(
        "Content-Security-Policy",
        "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'");
  }
  if (request.if_none_match.find(tag) != std::string::npos) {
    reply.status = 304;
  } else {
    reply.body = asset.body;
  }
}

}  // namespace tally::http
