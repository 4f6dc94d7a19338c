// Commands with numbers in them that change each time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <random>
#include <span>
#include <string>
#include <vector>

namespace tally::load {

// A word may end in one of these, where N is a number:
//   {uniform:N}  12 digits below N, at random
//   {zipf:N}     the same, but the k-th most frequent comes 1/k times as often as the first
//   {steep:N}    the same, but exactly 1/k^1.1 times as often, as in pgbench's random_zipfian
//   {each:N}     the same, but each once in any N in a row, out of order
//   {number:N}   below N, at random, without leading zeros
//   {amount:N}   up to N, as likely of any length as of any other, and one in eight negative
//   {plus:N}     N more than the number before it
// The word ";" separates commands.
class Pattern {
 public:
  // Throws std::invalid_argument at an unknown placeholder.
  explicit Pattern(std::span<char* const> words);

  // Adds each command once, in RESP.
  void AppendTo(std::string& bytes);
  [[nodiscard]] std::size_t commands() const { return commands_.size(); }

 private:
  enum class Draw : std::uint8_t { kNone, kUniform, kZipf, kSteep, kEach, kNumber, kAmount, kPlus };
  struct Word {
    std::string text;
    Draw draw = Draw::kNone;
    std::int64_t bound = 0;
    std::int64_t drawn = 0;
    std::discrete_distribution<std::int64_t> steep;
  };

  static Word Parse(const std::string& text);
  std::int64_t Next(Word& word);

  std::vector<std::vector<Word>> commands_;
  std::mt19937_64 random_{std::random_device()()};
  std::int64_t last_ = 0;
};

}  // namespace tally::load
