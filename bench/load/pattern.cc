#include "pattern.h"

#include <cmath>
#include <map>
#include <stdexcept>

namespace tally::load {
namespace {

// A permutation of the numbers below any bound that this prime does not divide.
std::int64_t Scatter(std::int64_t number, std::int64_t bound) {
  constexpr std::int64_t kPrime = 2'654'435'761;
  return number % bound * kPrime % bound;
}

void AppendLength(std::string& bytes, char type, std::size_t length) {
  bytes.append(1, type).append(std::to_string(length)).append("\r\n");
}

}  // namespace

Pattern::Pattern(std::span<char* const> words) : commands_(1) {
  for (const std::string word : words) {
    if (word == ";") {
      commands_.emplace_back();
    } else {
      commands_.back().push_back(Parse(word));
    }
  }
}

Pattern::Word Pattern::Parse(const std::string& text) {
  const std::map<std::string, Draw> draws = {{"uniform", Draw::kUniform}, {"zipf", Draw::kZipf},
                                             {"steep", Draw::kSteep},     {"each", Draw::kEach},
                                             {"number", Draw::kNumber},   {"amount", Draw::kAmount},
                                             {"plus", Draw::kPlus}};
  const std::size_t brace = text.find('{');
  if (brace == std::string::npos) return {.text = text};
  const std::size_t colon = text.find(':', brace);
  const auto draw = draws.find(text.substr(brace + 1, colon - brace - 1));
  if (draw == draws.end()) throw std::invalid_argument("unknown placeholder in " + text);
  Word word = {text.substr(0, brace), draw->second, std::stoll(text.substr(colon + 1))};
  if (word.draw == Draw::kSteep) {
    const auto size = static_cast<std::size_t>(word.bound);
    word.steep = {size, 0.5, static_cast<double>(size) + 0.5,
                  [](double k) { return std::pow(k, -1.1); }};
  }
  return word;
}

std::int64_t Pattern::Next(Word& word) {
  // From 1 to the bound, with a density of 1/k.
  const auto skewed = [&] {
    const double power = std::uniform_real_distribution<>()(random_);
    return static_cast<std::int64_t>(std::pow(static_cast<double>(word.bound) + 1, power));
  };
  switch (word.draw) {
    case Draw::kZipf:
      return Scatter(skewed(), word.bound);
    case Draw::kSteep:
      return Scatter(word.steep(random_) + 1, word.bound);
    case Draw::kEach:
      return Scatter(word.drawn++, word.bound);
    case Draw::kAmount:
      return random_() % 8 == 0 ? -skewed() : skewed();
    case Draw::kPlus:
      return last_ + word.bound;
    default:
      return std::uniform_int_distribution<std::int64_t>(0, word.bound - 1)(random_);
  }
}

void Pattern::AppendTo(std::string& bytes) {
  constexpr std::size_t kKeyDigits = 12;
  for (std::vector<Word>& command : commands_) {
    AppendLength(bytes, '*', command.size());
    for (Word& word : command) {
      const std::string digits = word.draw == Draw::kNone ? "" : std::to_string(last_ = Next(word));
      const bool is_key = word.draw == Draw::kUniform || word.draw == Draw::kZipf ||
                          word.draw == Draw::kSteep || word.draw == Draw::kEach;
      const std::size_t zeros = is_key ? kKeyDigits - digits.size() : 0;
      AppendLength(bytes, '$', word.text.size() + zeros + digits.size());
      bytes.append(word.text).append(zeros, '0').append(digits).append("\r\n");
    }
  }
}

}  // namespace tally::load
