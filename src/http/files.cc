#include "http/files.h"

#define ZLIB_CONST
#include <zlib.h>

#include <functional>

namespace tally {
extern const std::string_view kOpenApiJson;
}

namespace tally::http {
namespace {

std::string Gzip(std::string_view text) {
  constexpr int kWindowWithGzipHeader = MAX_WBITS + 16;
  z_stream stream{};
  TALLY_CHECK(deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, kWindowWithGzipHeader,
                           MAX_MEM_LEVEL, Z_DEFAULT_STRATEGY) == Z_OK);
  std::string gzipped(deflateBound(&stream, text.size()), '\0');
  stream.next_in = reinterpret_cast<const Bytef*>(text.data());
  stream.avail_in = text.size();
  stream.next_out = reinterpret_cast<Bytef*>(gzipped.data());
  stream.avail_out = gzipped.size();
  TALLY_CHECK(deflate(&stream, Z_FINISH) == Z_STREAM_END);
  gzipped.resize(stream.total_out);
  deflateEnd(&stream);
  return gzipped;
}

}  // namespace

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

void Files::Serve(const Message& request, Reply& reply) {
  auto& [asset, tag, gzipped] = files_.at(request.path);
  reply.content_type = asset.content_type;
  // Every page of a site loads the script, and need not ask each time. The dashboard's files must
  // match one another after an upgrade.
  reply.cache_control = asset.path == "/tally.js" ? "public, max-age=3600" : "no-cache";
  reply.AddField("ETag", "W/" + tag);
  reply.AddField("Vary", "Accept-Encoding");
  reply.AddField("X-Content-Type-Options", "nosniff");
  if (asset.content_type.starts_with("text/html")) {
    reply.AddField(
        "Content-Security-Policy",
        "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'");
  }
  if (request.if_none_match.find(tag) != std::string::npos) {
    reply.status = 304;
  } else if (request.accepts_gzip) {
    if (gzipped.empty()) gzipped = Gzip(asset.body);
    reply.AddField("Content-Encoding", "gzip");
    reply.body = gzipped;
  } else {
    reply.body = asset.body;
  }
}

}  // namespace tally::http
