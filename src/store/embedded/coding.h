// The fields that stored values are made of: varints, zigzag counts and sized byte strings.
#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "core/count.h"

namespace tally::embedded {

class Encoder {
 public:
  void PutNumber(std::uint64_t number) {
    char* out = Room(kMaxNumberBytes);
    for (; number >= 0x80; number >>= 7U) *out++ = static_cast<char>(number | 0x80U);
    *out++ = static_cast<char>(number);
    size_ = out - buffer_.data();
  }
  void PutCount(Count count) {
    PutNumber(static_cast<std::uint64_t>(count) << 1U ^ (count < 0 ? UINT64_MAX : 0));
  }
  void PutBytes(std::string_view bytes) {
    PutNumber(bytes.size());
    size_ += bytes.copy(Room(bytes.size()), bytes.size());
  }

  [[nodiscard]] std::string_view bytes() const { return {buffer_.data(), size_}; }
  void Clear() { size_ = 0; }

 private:
  static constexpr std::size_t kMaxNumberBytes = 10;

  char* Room(std::size_t bytes) {
    if (size_ + bytes > buffer_.size()) buffer_.resize(2 * (size_ + bytes));
    return buffer_.data() + size_;
  }

  std::string buffer_;
  std::size_t size_ = 0;
};

// Once a field runs past the end, it and all later ones read as 0 or empty, and ok() is false.
class Decoder {
 public:
  explicit Decoder(std::string_view bytes) : rest_(bytes) {}

  std::uint64_t Number() {
    std::uint64_t number = 0;
    for (unsigned shift = 0; shift < 64 && !rest_.empty(); shift += 7) {
      const auto byte = static_cast<std::uint8_t>(rest_.front());
      rest_.remove_prefix(1);
      number |= std::uint64_t{byte & 0x7FU} << shift;
      if (byte < 0x80) return number;
    }
    Fail();
    return 0;
  }
  Count SignedCount() {
    const std::uint64_t number = Number();
    return static_cast<Count>(number >> 1U ^ (0 - (number & 1U)));
  }
  std::string_view Bytes() {
    const std::uint64_t size = Number();
    if (size > rest_.size()) Fail();
    const std::string_view bytes = rest_.substr(0, size);
    rest_.remove_prefix(bytes.size());
    return bytes;
  }

  void Fail() {
    rest_ = {};
    ok_ = false;
  }
  [[nodiscard]] bool ok() const { return ok_; }
  [[nodiscard]] bool done() const { return rest_.empty(); }

 private:
  std::string_view rest_;
  bool ok_ = true;
};

}  // namespace tally::embedded
