#include "core/digest.h"

#include <absl/strings/escaping.h>
#include <openssl/crypto.h>
#include <openssl/evp.h>

#include <array>
#include <memory>

#include "core/error.h"

namespace tally {

std::string Digest(std::initializer_list<std::string_view> parts) {
  constexpr std::size_t kKeptBytes = 16;
  // Finding the algorithm and making a context each cost more than hashing a short text.
  static const EVP_MD* const kSha256 = EVP_MD_fetch(nullptr, "SHA256", nullptr);
  thread_local const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context(
      EVP_MD_CTX_new(), &EVP_MD_CTX_free);

  std::array<unsigned char, EVP_MAX_MD_SIZE> hash{};
  TALLY_CHECK(EVP_DigestInit_ex2(context.get(), kSha256, nullptr) == 1);
  for (const std::string_view part : parts) {
    TALLY_CHECK(EVP_DigestUpdate(context.get(), part.data(), part.size()) == 1);
  }
  TALLY_CHECK(EVP_DigestFinal_ex(context.get(), hash.data(), nullptr) == 1);
  return absl::WebSafeBase64Escape({reinterpret_cast<const char*>(hash.data()), kKeptBytes});
}

std::string_view DigestMemo::Of(std::initializer_list<std::string_view> parts) {
  joined_.clear();
  for (const std::string_view part : parts) joined_ += part;
  if (next_ == entries_.size() || entries_[next_].text != joined_) {
    entries_.resize(next_);
    entries_.push_back({Keep(joined_), Keep(Digest({joined_}))});
  }
  return entries_[next_++].digest;
}

void DigestMemo::Clear() {
  entries_.clear();
  next_ = 0;
  texts_.release();
}

std::string_view DigestMemo::Keep(std::string_view text) {
  char* const copy = static_cast<char*>(texts_.allocate(text.size() + 1, 1));
  return {copy, text.copy(copy, text.size())};
}

bool SecretsEqual(std::string_view a, std::string_view b) {
  return a.size() == b.size() && CRYPTO_memcmp(a.data(), b.data(), a.size()) == 0;
}

}  // namespace tally
