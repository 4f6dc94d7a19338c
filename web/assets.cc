#include "web/assets.h"

#include <array>

namespace tally {

// Defined by tally_embed.
extern const std::string_view kElementsJs, kDashboardHtml, kDemoHtml, kChartJs;

std::span<const WebAsset> WebAssets() {
  constexpr std::string_view kHtml = "text/html; charset=utf-8";
  constexpr std::string_view kScript = "text/javascript; charset=utf-8";
  static const auto kAssets = std::to_array<WebAsset>({
      {.path = "/tally.js", .content_type = kScript, .body = kElementsJs},
      {.path = "/", .content_type = kHtml, .body = kDashboardHtml},
      {.path = "/assets/chart.js", .content_type = kScript, .body = kChartJs},
      {.path = "/demo", .content_type = kHtml, .body = kDemoHtml, .demo = true},
  });
  return kAssets;
}

}  // namespace tally
