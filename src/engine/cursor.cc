#include "engine/cursor.h"

#include <absl/strings/escaping.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>

#include "core/key.h"
#include "core/string_map.h"

namespace tally {

std::string EncodeCursor(std::string_view key, Count count) {
  return absl::WebSafeBase64Escape(fmt::format("{} {}", count, key));
}

absl::StatusOr<std::optional<Entry>> DecodeCursor(std::string_view cursor) {
  if (cursor.empty()) return std::nullopt;
  std::string text;
  if (absl::WebSafeBase64Unescape(AbslView(cursor), &text)) {
    std::pair<std::string, std::string> parts = absl::StrSplit(text, absl::MaxSplits(' ', 1));
    Entry entry{.key = std::move(parts.second)};
    if (absl::SimpleAtoi(parts.first, &entry.count) &&
        CheckText("key", entry.key, kMaxKeyBytes).ok()) {
      return entry;
    }
  }
  return Error(ErrorCode::kInvalid, "cursor must be the value of next from the page before");
}

}  // namespace tally
