// Keys are decoded paths and browsers send a bare "%", so neither is a URL to a strict parser.
#include "core/url_key.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>
#include <utf8proc.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <memory>
#include <utility>
#include <vector>

#include "core/string_map.h"
#include "core/text.h"

namespace tally {
namespace {

bool StartsWithEscape(std::string_view text) {
  return text.size() >= 3 && text[0] == '%' && absl::ascii_isxdigit(text[1]) &&
         absl::ascii_isxdigit(text[2]);
}

// A letter and its accent may come as one character or as two. Invalid UTF-8 stays as it is.
std::string Composed(std::string text) {
  if (std::ranges::all_of(text, absl::ascii_isascii)) return text;
  utf8proc_uint8_t* composed = nullptr;
  const utf8proc_ssize_t bytes =
      utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                   static_cast<utf8proc_ssize_t>(text.size()), &composed,
                   static_cast<utf8proc_option_t>(UTF8PROC_STABLE | UTF8PROC_COMPOSE));
  const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> owner(composed, &std::free);
  if (bytes < 0) return text;
  return {reinterpret_cast<const char*>(composed), static_cast<std::size_t>(bytes)};
}

std::string Unescaped(std::string_view text, char plus) {
  std::string decoded;
  while (!text.empty()) {
    if (StartsWithEscape(text)) {
      unsigned char byte = 0;
      std::from_chars(&text[1], &text[1] + 2, byte, 16);
      decoded += static_cast<char>(byte);
      text.remove_prefix(3);
    } else {
      decoded += text.front() == '+' ? plus : text.front();
      text.remove_prefix(1);
    }
  }
  return Composed(std::move(decoded));
}

void AppendEscaped(std::string& key, std::string_view text, std::string_view reserved) {
  while (!text.empty()) {
    const Character character = FirstCharacter(text);
    if (character.kind != Character::Kind::kPrintable || StartsWithEscape(text) ||
        reserved.find(text.front()) != std::string_view::npos) {
      key += fmt::format("%{:02X}", static_cast<unsigned char>(text.front()));
      text.remove_prefix(1);
    } else {
      key += text.substr(0, character.bytes);
      text.remove_prefix(character.bytes);
    }
  }
}

std::string_view WithoutHost(std::string_view url) {
  for (const std::string_view start : {"https://", "http://", "//"}) {
    if (absl::StartsWithIgnoreCase(AbslView(url), AbslView(start))) {
      return url.substr(std::min(url.find('/', start.size()), url.size()));
    }
  }
  return url;
}

std::string KeyOfPath(std::string_view path) {
  std::vector<std::string> segments;
  for (const absl::string_view raw : absl::StrSplit(AbslView(path), '/', absl::SkipEmpty())) {
    std::string segment = Unescaped({raw.data(), raw.size()}, '+');
    if (segment == "..") {
      if (!segments.empty()) segments.pop_back();
    } else if (segment != ".") {
      segments.push_back(std::move(segment));
    }
  }
  while (!segments.empty() && (segments.back() == "index.html" || segments.back() == "index.htm")) {
    segments.pop_back();
  }
  std::string key;
  for (const std::string& segment : segments) {
    key += '/';
    AppendEscaped(key, segment, "/?#");
  }
  return key.empty() ? "/" : key;
}

void AppendKeptParameters(std::string& key, std::string_view query,
                          std::span<const std::string> keep_query) {
  using Parameter = std::pair<std::string, std::string>;
  std::vector<Parameter> kept;
  for (const absl::string_view raw : absl::StrSplit(AbslView(query), '&', absl::SkipEmpty())) {
    const Parameter parameter = absl::StrSplit(raw, absl::MaxSplits('=', 1));
    std::string name = Unescaped(parameter.first, ' ');
    if (std::ranges::find(keep_query, name) == keep_query.end()) continue;
    kept.emplace_back(std::move(name), Unescaped(parameter.second, ' '));
  }
  std::ranges::stable_sort(kept, {}, &Parameter::first);
  char separator = '?';
  for (const auto& [name, value] : kept) {
    key += std::exchange(separator, '&');
    AppendEscaped(key, name, "&=#+");
    key += '=';
    AppendEscaped(key, value, "&#+");
  }
}

}  // namespace

std::string PageKey(std::string_view url, std::span<const std::string> keep_query) {
  url = url.substr(0, url.find('#'));
  const std::size_t question = url.find('?');
  std::string key = KeyOfPath(WithoutHost(url.substr(0, question)));
  if (question != std::string_view::npos && !keep_query.empty()) {
    AppendKeptParameters(key, url.substr(question + 1), keep_query);
  }
  return key;
}

}  // namespace tally
