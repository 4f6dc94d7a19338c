#include "http/badge.h"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include <cmath>

#include "core/string_map.h"

namespace tally::http {
namespace {

constexpr int kPaddingPixels = 6;

// An estimate for 11-pixel Verdana. The image stretches its text to match, whatever font is there.
int TextPixels(std::string_view text) {
  constexpr std::string_view kNarrow = " !'(),-./:;I[]fijlrt|";
  constexpr std::string_view kWide = "%@MWmw";
  double pixels = 0;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte >= 0x80 && byte < 0xc0) continue;  // The rest of a UTF-8 sequence.
    if (byte >= 0xe0 || kWide.find(c) != kWide.npos) {
      pixels += 11;
    } else {
      pixels += kNarrow.find(c) != kNarrow.npos ? 3.8 : 7;
    }
  }
  return static_cast<int>(std::ceil(pixels));
}

std::string EscapeXml(std::string_view text) {
  return absl::StrReplaceAll(AbslView(text), {{"&", "&amp;"},
                                              {"<", "&lt;"},
                                              {">", "&gt;"},
                                              {"\"", "&quot;"},
                                              {"'", "&#39;"},
                                              // XML has no way to write these two.
                                              {"\uFFFE", "\uFFFD"},
                                              {"\uFFFF", "\uFFFD"}});
}

}  // namespace

std::string DrawBadge(std::string_view label, Count count) {
  const std::string number = fmt::to_string(count);
  const int label_pixels = TextPixels(label);
  const int number_pixels = TextPixels(number);
  const int split = label.empty() ? 0 : label_pixels + 2 * kPaddingPixels;
  const int width = split + number_pixels + 2 * kPaddingPixels;
  const std::string text = EscapeXml(label);
  const std::string title = label.empty() ? number : fmt::format("{}: {}", text, number);
  return fmt::format(
      R"svg(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="20" role="img" )svg"
      R"svg(aria-label="{1}"><title>{1}</title>)svg"
      R"svg(<clipPath id="r"><rect width="{0}" height="20" rx="3"/></clipPath>)svg"
      R"svg(<g clip-path="url(#r)"><rect width="{0}" height="20" fill="#c2255c"/>)svg"
      R"svg(<rect width="{2}" height="20" fill="#495057"/></g>)svg"
      R"svg(<g fill="#fff" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11">)svg"
      R"svg(<text x="{3}" y="14" textLength="{4}" lengthAdjust="spacingAndGlyphs">{5}</text>)svg"
      R"svg(<text x="{6}" y="14" textLength="{7}">{8}</text></g></svg>)svg",
      width, title, split, kPaddingPixels, label_pixels, text, split + kPaddingPixels,
      number_pixels, number);
}

}  // namespace tally::http
