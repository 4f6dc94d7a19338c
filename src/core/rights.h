// What a caller may do to a board.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

namespace tally {

enum class Right : std::uint8_t {
  kRead = 1,       // Counts and totals. In a token it includes kRank.
  kRank = 2,       // Rankings and history.
  kIncrement = 4,  // And undo.
  kAdmin = 8,      // Includes the rest.
};

std::string_view NameOf(Right right);

class Rights {
 public:
  constexpr void Add(Right right) { bits_ |= static_cast<std::uint8_t>(right); }
  constexpr void Add(Rights rights) { bits_ |= rights.bits_; }
  [[nodiscard]] constexpr bool Has(Right right) const {
    return (bits_ & static_cast<std::uint8_t>(right)) != 0;
  }
  [[nodiscard]] constexpr bool empty() const { return bits_ == 0; }
  bool operator==(const Rights&) const = default;

 private:
  std::uint8_t bits_ = 0;
};

// A token's rights by board. "*" stands for every board; admin there also covers the server itself:
// tokens, metrics and backups.
using Grants = std::map<std::string, Rights, std::less<>>;

}  // namespace tally
