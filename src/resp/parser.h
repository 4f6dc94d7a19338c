// Splits what a client sends into commands: arrays of bulk strings, or lines typed by hand.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "resp/limits.h"

namespace tally::resp {

// A command's name, then its arguments.
using Words = std::span<const std::string_view>;

class Parser {
 public:
  enum class Found : std::uint8_t {
    kArray,       // The words are views of the input.
    kLine,        // The words are views of the parser, good until the next call.
    kIncomplete,  // Call again with the same bytes and more.
    kMalformed,   // See error(). Nothing after it can be trusted.
    kHttp,        // A web page may be trying to reach this port through a browser.
  };

  // Looks for one command at the front of `input`. It may have no words. However the bytes trickle
  // in, the work is linear in their number.
  Found Parse(std::string_view input, const CommandLimits& limits);

  [[nodiscard]] Words words() const { return words_; }
  // Replaces each word with the copy that `keep` gives for it.
  void MoveWords(const auto& keep) {
    for (std::string_view& word : words_) word = keep(word);
  }
  // How much of the input the command took.
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::string_view error() const { return error_; }

 private:
  Found ParseArray(std::string_view input, const CommandLimits& limits);
  Found ParseLine(std::string_view input, const CommandLimits& limits);
  Found Malformed(std::string error);

  std::vector<std::string_view> words_;
  std::size_t size_ = 0;
  // How much of an incomplete command has been checked, and how many words an array still lacks.
  std::size_t checked_ = 0;
  std::size_t words_lacking_ = 0;
  std::string line_words_;
  std::string error_;
};

// Whether `word` is `name`, which is in lower case, in any case.
inline bool Is(std::string_view word, std::string_view name) {
  if (word.size() != name.size()) return false;
  for (std::size_t i = 0; i < word.size(); ++i) {
    const char letter = word[i];
    if ((letter >= 'A' && letter <= 'Z' ? letter + ('a' - 'A') : letter) != name[i]) return false;
  }
  return true;
}

}  // namespace tally::resp
