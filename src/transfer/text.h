// The text of a file, and its lines.
#pragma once

#include <cstdio>
#include <memory>
#include <string>
#include <string_view>

#include "core/error.h"

namespace tally::transfer {

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

absl::StatusOr<File> OpenForReading(const std::string& path);

// All of a file, as UTF-8. `encoding` is one of iconv's.
absl::StatusOr<std::string> ReadText(std::FILE* file, const std::string& encoding);

// Walks a text whose lines end in LF, CR LF or CR, from past its byte-order mark.
class Lines {
 public:
  explicit Lines(std::string_view text);

  bool Next();

  [[nodiscard]] std::string_view line() const { return line_; }  // Without its end.
  [[nodiscard]] std::size_t number() const { return number_; }   // From 1.

 private:
  std::string_view rest_;
  std::string_view line_;
  std::size_t number_ = 0;
};

// Whether the line is blank or starts with # or //.
bool IsBlankOrComment(std::string_view line);

absl::Status AtLine(std::size_t number, const absl::Status& failure);

}  // namespace tally::transfer
