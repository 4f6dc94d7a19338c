// The files that are compiled into the binary: the element script, the dashboard and the demo.
#pragma once

#include <string>
#include <string_view>

#include "core/string_map.h"
#include "http/message.h"
#include "http/reply.h"
#include "web/assets.h"

namespace tally::http {

class Files {
 public:
  explicit Files(bool demo);

  [[nodiscard]] bool Has(std::string_view path) const { return files_.contains(path); }
  // For a path that it has.
  void Serve(const Message& request, Reply& reply);

 private:
  struct File {
    WebAsset asset;
    std::string tag;
    std::string gzipped;  // Made when first asked for.
  };

  void Add(const WebAsset& asset);

  StringMap<File> files_;
};

}  // namespace tally::http
