#pragma once

#include <span>
#include <string_view>

namespace tally {

// A file for browsers, compiled into the binary. Pages name other files by relative URLs and hold
// no inline script or style, so they work under a sub-path and a same-origin security policy.
struct WebAsset {
  std::string_view path;
  std::string_view content_type;
  std::string_view body;
  bool demo = false;  // Served only with --demo.
};

// The element script, the dashboard and the demo. Valid for the life of the process.
std::span<const WebAsset> WebAssets();

}  // namespace tally
