#include "web/assets.h"

#include <array>

namespace tally {

// Defined by tally_embed.
extern const std::string_view kElementsJs, kIconSvg;
extern const std::string_view kDashboardHtml, kDashboardJs, kDashboardCss, kChartJs;
extern const std::string_view kDemoHtml, kDemoJs, kDemoCss;

std::span<const WebAsset> WebAssets() {
  constexpr std::string_view kHtml = "text/html; charset=utf-8";
  constexpr std::string_view kScript = "text/javascript; charset=utf-8";
  constexpr std::string_view kStyles = "text/css; charset=utf-8";
  static const auto kAssets = std::to_array<WebAsset>({
      {.path = "/tally.js", .content_type = kScript, .body = kElementsJs},
      {.path = "/assets/icon.svg", .content_type = "image/svg+xml", .body = kIconSvg},
      {.path = "/", .content_type = kHtml, .body = kDashboardHtml},
      {.path = "/assets/dashboard.js", .content_type = kScript, .body = kDashboardJs},
      {.path = "/assets/dashboard.css", .content_type = kStyles, .body = kDashboardCss},
      {.path = "/assets/chart.js", .content_type = kScript, .body = kChartJs},
      {.path = "/demo", .content_type = kHtml, .body = kDemoHtml, .demo = true},
      {.path = "/assets/demo.js", .content_type = kScript, .body = kDemoJs, .demo = true},
      {.path = "/assets/demo.css", .content_type = kStyles, .body = kDemoCss, .demo = true},
  });
  return kAssets;
}

}  // namespace tally
