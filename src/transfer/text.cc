#include "transfer/text.h"

#include <iconv.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <cstring>
#include <vector>

#include "core/key.h"

namespace tally::transfer {

absl::StatusOr<File> OpenForReading(const std::string& path) {
  File file(std::fopen(path.c_str(), "rbe"), std::fclose);
  if (!file) return Error(ErrorCode::kNotFound, "cannot open {}: {}", path, std::strerror(errno));
  return file;
}

absl::StatusOr<std::string> ReadText(std::FILE* file, const std::string& encoding) {
  iconv_t opened = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<std::intptr_t>(opened) == -1) {
    return Error(ErrorCode::kInvalid, "{} is no encoding; `iconv -l` lists them", Quote(encoding));
  }
  const std::unique_ptr<void, int (*)(iconv_t)> converter(opened, iconv_close);

  constexpr std::size_t kBlockBytes = 1U << 16U;
  std::vector<char> input(kBlockBytes);
  std::vector<char> output(4 * kBlockBytes);
  std::string text;
  std::size_t input_left = 0;  // The start of a character that the last block cut.
  while (const std::size_t size =
             std::fread(input.data() + input_left, 1, input.size() - input_left, file)) {
    char* from = input.data();
    char* to = output.data();
    std::size_t output_left = output.size();
    input_left += size;
    const bool invalid =
        iconv(opened, &from, &input_left, &to, &output_left) == SIZE_MAX && errno != EINVAL;
    text.append(output.data(), to);
    if (invalid) break;
    std::memmove(input.data(), from, input_left);
  }
  if (std::ferror(file) != 0) {
    return Error(ErrorCode::kInvalid, "cannot be read: {}", std::strerror(errno));
  }
  const std::size_t end = std::min(text.find('\0'), text.size());
  if (input_left == 0 && end == text.size()) return text;
  return Error(ErrorCode::kInvalid,
               "line {}: this is not {} text. Save it as CSV in UTF-8, or name its encoding, as in "
               "--encoding windows-1252 or --encoding utf-16",
               1 + std::ranges::count(std::string_view(text).substr(0, end), '\n'), encoding);
}

Lines::Lines(std::string_view text) : rest_(text) {
  constexpr std::string_view kByteOrderMark = "\uFEFF";
  while (rest_.starts_with(kByteOrderMark)) rest_.remove_prefix(kByteOrderMark.size());
}

bool Lines::Next() {
  if (rest_.empty()) return false;
  line_ = {rest_.begin(),
           std::ranges::find_if(rest_, [](char c) { return c == '\n' || c == '\r'; })};
  rest_.remove_prefix(line_.size());
  if (rest_.starts_with('\r')) rest_.remove_prefix(1);
  if (rest_.starts_with('\n')) rest_.remove_prefix(1);
  ++number_;
  return true;
}

bool IsBlankOrComment(std::string_view line) {
  const std::size_t first = line.find_first_not_of(" \t");
  return first == std::string_view::npos || line[first] == '#' ||
         line.substr(first).starts_with("//");
}

absl::Status AtLine(std::size_t number, const absl::Status& failure) {
  return Error(CodeOf(failure), "line {}: {}", number, MessageOf(failure));
}

}  // namespace tally::transfer
