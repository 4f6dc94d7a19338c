#pragma once

#include <initializer_list>
#include <memory_resource>
#include <string>
#include <string_view>
#include <vector>

namespace tally {

// 128 bits of the SHA-256 of the parts joined, as 22 characters of base64url. It is how users, ids
// and token secrets are stored.
std::string Digest(std::initializer_list<std::string_view> parts);

// Digests for work that is done several times over, and asks for the same ones in the same order.
class DigestMemo {
 public:
  // As Digest. The view lives until Clear().
  std::string_view Of(std::initializer_list<std::string_view> parts);
  void Rewind() { next_ = 0; }
  void Clear();

 private:
  struct Entry {
    std::string_view text;
    std::string_view digest;
  };

  std::string_view Keep(std::string_view text);

  std::vector<Entry> entries_;
  std::size_t next_ = 0;
  std::string joined_;
  std::pmr::monotonic_buffer_resource texts_;
};

// In a time that does not depend on where two secrets differ.
bool SecretsEqual(std::string_view a, std::string_view b);

}  // namespace tally
