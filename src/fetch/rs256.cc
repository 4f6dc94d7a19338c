#include "fetch/rs256.h"

#include <absl/strings/escaping.h>
#include <openssl/core_names.h>
#include <openssl/evp.h>
#include <openssl/param_build.h>
#include <openssl/pem.h>

#include "core/string_map.h"

namespace tally {
namespace {

template <typename T, typename Free>
std::unique_ptr<T, Free> Own(T* pointer, Free free) {
  return {pointer, free};
}

const unsigned char* Unsigned(std::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}

auto BigNumber(std::string_view bytes) {
  return Own(BN_bin2bn(Unsigned(bytes), static_cast<int>(bytes.size()), nullptr), BN_free);
}

}  // namespace

RsaKey::RsaKey(EVP_PKEY* key) : key_(key, EVP_PKEY_free) {}

std::optional<RsaKey> RsaKey::FromPem(std::string_view pem) {
  const auto input = Own(BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())), BIO_free);
  // An empty pass phrase, or OpenSSL would ask for one at the terminal.
  std::string pass_phrase;
  EVP_PKEY* key = PEM_read_bio_PrivateKey(input.get(), nullptr, nullptr, pass_phrase.data());
  if (key == nullptr) return std::nullopt;
  return RsaKey(key);
}

std::optional<RsaKey> RsaKey::FromNumbers(std::string_view modulus, std::string_view exponent) {
  const auto n = BigNumber(modulus);
  const auto e = BigNumber(exponent);
  const auto builder = Own(OSSL_PARAM_BLD_new(), OSSL_PARAM_BLD_free);
  OSSL_PARAM_BLD_push_BN(builder.get(), OSSL_PKEY_PARAM_RSA_N, n.get());
  OSSL_PARAM_BLD_push_BN(builder.get(), OSSL_PKEY_PARAM_RSA_E, e.get());
  const auto parameters = Own(OSSL_PARAM_BLD_to_param(builder.get()), OSSL_PARAM_free);
  const auto context = Own(EVP_PKEY_CTX_new_from_name(nullptr, "RSA", nullptr), EVP_PKEY_CTX_free);
  EVP_PKEY* key = nullptr;
  if (EVP_PKEY_fromdata_init(context.get()) != 1 ||
      EVP_PKEY_fromdata(context.get(), &key, EVP_PKEY_PUBLIC_KEY, parameters.get()) != 1) {
    return std::nullopt;
  }
  return RsaKey(key);
}

bool RsaKey::Verifies(std::string_view text, std::string_view signature) const {
  const auto context = Own(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  return EVP_DigestVerifyInit(context.get(), nullptr, EVP_sha256(), nullptr, key_.get()) == 1 &&
         EVP_DigestVerify(context.get(), Unsigned(signature), signature.size(), Unsigned(text),
                          text.size()) == 1;
}

std::optional<std::string> RsaKey::SignToken(std::string_view header,
                                             std::string_view claims) const {
  const std::string text = absl::WebSafeBase64Escape(AbslView(header)) + "." +
                           absl::WebSafeBase64Escape(AbslView(claims));
  std::size_t size = EVP_PKEY_get_size(key_.get());
  std::string signature(size, '\0');
  const auto context = Own(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  if (EVP_DigestSignInit(context.get(), nullptr, EVP_sha256(), nullptr, key_.get()) != 1 ||
      EVP_DigestSign(context.get(), reinterpret_cast<unsigned char*>(signature.data()), &size,
                     Unsigned(text), text.size()) != 1) {
    return std::nullopt;
  }
  signature.resize(size);
  return text + "." + absl::WebSafeBase64Escape(signature);
}

}  // namespace tally
