#include "core/key.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <cstring>

#include "core/text.h"
#include "core/url_key.h"

namespace tally {
namespace {

// Escapes and tracking parameters make an address longer than its key.
constexpr std::size_t kMaxUrlBytes = 8000;
constexpr std::size_t kMaxQuotedBytes = 100;

// Nearly every key passes here, so it tests eight bytes at a time.
bool IsPrintableAscii(std::string_view text) {
  constexpr std::uint64_t kOnes = 0x0101010101010101;
  if (text.size() < sizeof kOnes) return std::ranges::all_of(text, absl::ascii_isprint);
  const auto outside = [&](std::size_t offset) {
    std::uint64_t word = 0;
    std::memcpy(&word, text.data() + offset, sizeof word);
    // A byte's top bit is set in one of these if it is below a space, is DEL, or is above it.
    return (word - kOnes * ' ') | (word + kOnes) | word;
  };
  std::uint64_t found = outside(text.size() - sizeof kOnes);
  for (std::size_t offset = 0; offset + sizeof kOnes < text.size(); offset += sizeof kOnes) {
    found |= outside(offset);
  }
  return (found & (kOnes * 0x80)) == 0;
}

}  // namespace

absl::Status CheckBoardName(std::string_view name) {
  const auto allowed = [](char c) {
    return absl::ascii_isalnum(c) || c == '_' || c == '.' || c == ':' || c == '-';
  };
  if (!name.empty() && name.size() <= kMaxBoardNameBytes && absl::ascii_isalnum(name.front()) &&
      std::ranges::all_of(name, allowed)) {
    return absl::OkStatus();
  }
  return Error(ErrorCode::kInvalid,
               "{} is no board name: use 1 to {} letters, digits and _.:-, starting with a letter "
               "or digit",
               Quote(name), kMaxBoardNameBytes);
}

absl::Status CheckText(std::string_view what, std::string_view text, std::size_t max_bytes) {
  if (text.empty()) return Error(ErrorCode::kInvalid, "{} must not be empty", what);
  if (text.size() > max_bytes) {
    return Error(ErrorCode::kInvalid, "{} is {} bytes long; the limit is {}", what, text.size(),
                 max_bytes);
  }
  if (IsPrintableAscii(text)) return absl::OkStatus();
  for (std::string_view rest = text; !rest.empty();) {
    const Character character = FirstCharacter(rest);
    if (character.kind == Character::Kind::kInvalid) {
      return Error(ErrorCode::kInvalid, "{} {} is not valid UTF-8", what, Quote(text));
    }
    if (character.kind == Character::Kind::kControl) {
      return Error(ErrorCode::kInvalid, "{} {} holds a control character", what, Quote(text));
    }
    rest.remove_prefix(character.bytes);
  }
  return absl::OkStatus();
}

absl::StatusOr<std::string_view> NormalizeKey(const Settings& settings, std::string_view key,
                                              std::string& scratch) {
  if (settings.url_keys) {
    TALLY_RETURN_IF_ERROR(CheckText("key", key, kMaxUrlBytes));
    scratch = PageKey(key, settings.keep_query);
    if (scratch != key) key = scratch;
  }
  TALLY_RETURN_IF_ERROR(CheckText("key", key, kMaxKeyBytes));
  return key;
}

std::string Quote(std::string_view text) {
  std::string quoted = "\"";
  while (!text.empty() && quoted.size() <= kMaxQuotedBytes) {
    const Character character = FirstCharacter(text);
    if (character.kind == Character::Kind::kPrintable) {
      quoted += text.substr(0, character.bytes);
      text.remove_prefix(character.bytes);
    } else {
      quoted += fmt::format("\\x{:02x}", static_cast<unsigned char>(text.front()));
      text.remove_prefix(1);
    }
  }
  return quoted + (text.empty() ? "\"" : "...\"");
}

}  // namespace tally
