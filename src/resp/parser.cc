#include "resp/parser.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <utility>

namespace tally::resp {
namespace {

constexpr std::int64_t kCutShort = -1;
constexpr std::int64_t kNoLength = -2;

// Reads digits and a line end, and moves `at` past them.
inline std::int64_t ReadLength(const char*& at, const char* end) {
  constexpr std::ptrdiff_t kMaxDigits = 10;
  const char* const first = at;
  std::int64_t length = 0;
  for (; at != end && *at >= '0' && *at <= '9'; ++at) {
    if (at - first == kMaxDigits) return kNoLength;
    length = length * 10 + (*at - '0');
  }
  if (end - at < 2) return at == end || *at == '\r' ? kCutShort : kNoLength;
  if (at == first || at[0] != '\r' || at[1] != '\n') return kNoLength;
  at += 2;
  return length;
}

bool IsSpace(char letter) { return absl::ascii_isspace(static_cast<unsigned char>(letter)); }

// Takes what follows a backslash in double quotes from the front of `line`.
char TakeEscape(std::string_view& line) {
  if (unsigned char byte = 0;
      line.size() >= 3 && line[0] == 'x' &&
      std::from_chars(line.data() + 1, line.data() + 3, byte, 16).ptr == line.data() + 3) {
    line.remove_prefix(3);
    return static_cast<char>(byte);
  }
  const char letter = line.front();
  line.remove_prefix(1);
  const std::size_t control = std::string_view("nrtba").find(letter);
  return control == std::string_view::npos ? letter : "\n\r\t\b\a"[control];
}

// Moves one word from the front of `line` to the end of `word`. False if its quotes do not match.
bool TakeWord(std::string_view& line, std::string& word) {
  char quote = 0;
  while (!line.empty()) {
    char letter = line.front();
    line.remove_prefix(1);
    if (quote == 0) {
      if (IsSpace(letter)) return true;
      if (letter == '"' || letter == '\'') {
        quote = letter;
        continue;
      }
    } else if (letter == quote) {
      return line.empty() || IsSpace(line.front());
    } else if (letter == '\\' && !line.empty() && (quote == '"' || line.front() == '\'')) {
      letter = TakeEscape(line);
    }
    word += letter;
  }
  return quote == 0;
}

bool LooksLikeHttp(Words words) {
  if (words.empty()) return false;
  return Is(words[0], "post") || Is(words[0], "host:") ||
         (words.size() == 3 && words[2].starts_with("HTTP/"));
}

}  // namespace

Parser::Found Parser::Parse(std::string_view input, const CommandLimits& limits) {
  if (input.empty()) return Found::kIncomplete;
  if (input.front() != '*') [[unlikely]]
    return ParseLine(input, limits);
  if (checked_ != 0) [[unlikely]] {
    // The input may have moved since, so this pass only finds out whether the rest has come.
    if (const Found found = ParseArray(input, limits); found != Found::kArray) return found;
  }
  return ParseArray(input, limits);
}

Parser::Found Parser::ParseArray(std::string_view input, const CommandLimits& limits) {
  const char* const begin = input.data();
  const char* const end = begin + input.size();
  const char* at = begin + std::exchange(checked_, 0);
  std::size_t lacking = words_lacking_;
  words_.clear();

  if (at == begin) {
    const std::int64_t count = ReadLength(++at, end);
    if (count == kCutShort) return Found::kIncomplete;
    if (count == kNoLength) return Malformed("invalid multibulk length");
    lacking = static_cast<std::size_t>(count);
    if (lacking > limits.words) {
      return Malformed(fmt::format("invalid multibulk length: the limit is {}", limits.words));
    }
  }

  for (; lacking != 0 && at != end; --lacking) {
    if (*at != '$') return Malformed(fmt::format("expected '$', got '{}'", *at));
    const char* word = at + 1;
    const std::int64_t length = ReadLength(word, end);
    if (length == kCutShort) break;
    if (length == kNoLength) return Malformed("invalid bulk length");
    if (static_cast<std::size_t>(word - begin + length) > limits.bytes) {
      return Malformed(
          fmt::format("invalid bulk length: a command's limit is {} bytes", limits.bytes));
    }
    if (end - word < length + 2) break;
    if (word[length] != '\r' || word[length + 1] != '\n') {
      return Malformed("a bulk string is longer than its length says");
    }
    words_.emplace_back(word, static_cast<std::size_t>(length));
    at = word + length + 2;
  }

  size_ = static_cast<std::size_t>(at - begin);
  if (lacking == 0) return Found::kArray;
  checked_ = size_;
  words_lacking_ = lacking;
  return Found::kIncomplete;
}

Parser::Found Parser::ParseLine(std::string_view input, const CommandLimits& limits) {
  const std::size_t length = std::min(input.find('\n', std::exchange(checked_, 0)), input.size());
  if (length > std::min(kMaxInlineBytes, limits.bytes)) return Malformed("too big inline request");
  if (length == input.size()) {
    checked_ = length;
    return Found::kIncomplete;
  }
  size_ = length + 1;
  words_.clear();
  line_words_.clear();
  line_words_.reserve(length);  // So that the views below stay good.
  for (std::string_view line = input.substr(0, length); !line.empty();) {
    if (IsSpace(line.front())) {
      line.remove_prefix(1);
      continue;
    }
    const std::size_t start = line_words_.size();
    if (!TakeWord(line, line_words_)) return Malformed("unbalanced quotes in request");
    words_.push_back(std::string_view(line_words_).substr(start));
  }
  return LooksLikeHttp(words_) ? Found::kHttp : Found::kLine;
}

Parser::Found Parser::Malformed(std::string error) {
  error_ = std::move(error);
  return Found::kMalformed;
}

}  // namespace tally::resp
