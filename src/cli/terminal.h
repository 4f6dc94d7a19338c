// What the commands print. Results go to standard output, and all else to standard error.
#pragma once

#include <absl/time/time.h>

#include <cstddef>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.h"

namespace tally::cli {

// Writes and flushes, so that a full disk is a failure and not a short file.
absl::Status Print(std::string_view text);
// One line for the user, made safe.
void Note(std::string_view line);

// Spells out what would steer a terminal or reorder its text: visitors choose keys.
std::string TerminalSafe(std::string_view text);

// "1 row", "2 rows".
std::string Plural(std::size_t count, std::string_view noun);

// The first row is the header. Columns of numbers are aligned to the right.
std::string FormatTable(std::vector<std::vector<std::string>> rows);

// A bar that shows on a terminal only, and is gone once it is destroyed. Safe from any thread.
class Progress {
 public:
  // A total of 0 is unknown.
  Progress(std::string_view label, std::size_t total);
  ~Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  void Advance(std::size_t amount);

 private:
  std::string_view label_;
  std::size_t total_;
  bool visible_;
  std::mutex mutex_;
  std::size_t done_ = 0;
  absl::Time drawn_ = absl::InfinitePast();
};

}  // namespace tally::cli
