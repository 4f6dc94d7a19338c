#include "store/google_api/credentials.h"

#include <boost/json/serialize.hpp>
#include <boost/url/encode.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "fetch/json_fields.h"
#include "fetch/rs256.h"
#include "store/google_api/address.h"

namespace tally::google {
namespace {

constexpr absl::Duration kRenewalLead = absl::Minutes(5);
constexpr absl::Duration kRenewalRetry = absl::Seconds(1);

// The file to use, or empty for the metadata server.
std::string CredentialsFile() {
  if (std::string named = Variable("GOOGLE_APPLICATION_CREDENTIALS"); !named.empty()) return named;
  std::string gcloud = Variable("HOME") + "/.config/gcloud/application_default_credentials.json";
  std::error_code ignored;
  return std::filesystem::exists(gcloud, ignored) ? gcloud : "";
}

FetchRequest AskMetadataServer() {
  const std::string host = Variable("GCE_METADATA_HOST");
  return {.url = fmt::format("http://{}/computeMetadata/v1/instance/service-accounts/default/token",
                             host.empty() ? "metadata.google.internal" : host),
          .headers = {"Metadata-Flavor: Google"}};
}

absl::StatusOr<FetchRequest> AskWithFile(const std::string& path, absl::Time now) {
  std::ifstream input(path);
  if (!input) return Error(ErrorCode::kUnavailable, "cannot read the Google key file {}", path);
  std::ostringstream contents;
  contents << input.rdbuf();
  std::string text = contents.str();
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  const boost::json::value file = ParseOrNull(text);

  FetchRequest request = {.method = "POST",
                          .url = std::string(TextAt(file, "token_uri")),
                          .headers = {"Content-Type: application/x-www-form-urlencoded"}};
  if (request.url.empty()) request.url = "https://oauth2.googleapis.com/token";
  if (TextAt(file, "type") == "authorized_user") {
    request.body = "grant_type=refresh_token";
    for (const std::string_view name : {"client_id", "client_secret", "refresh_token"}) {
      request.body += fmt::format(
          "&{}={}", name, boost::urls::encode(TextAt(file, name), boost::urls::unreserved_chars));
    }
    return request;
  }

  const boost::json::object header = {
      {"alg", "RS256"}, {"typ", "JWT"}, {"kid", TextAt(file, "private_key_id")}};
  const boost::json::object claims = {{"iss", TextAt(file, "client_email")},
                                      {"scope", "https://www.googleapis.com/auth/cloud-platform"},
                                      {"aud", request.url},
                                      {"iat", absl::ToUnixSeconds(now)},
                                      {"exp", absl::ToUnixSeconds(now + absl::Hours(1))}};
  const std::optional<RsaKey> key = RsaKey::FromPem(TextAt(file, "private_key"));
  const auto assertion = key ? key->SignToken(serialize(header), serialize(claims)) : std::nullopt;
  if (!assertion) {
    return Error(ErrorCode::kUnavailable,
                 "{} is neither a service account's JSON key nor what `gcloud auth "
                 "application-default login` writes",
                 path);
  }
  request.body =
      "grant_type=urn%3Aietf%3Aparams%3Aoauth%3Agrant-type%3Ajwt-bearer&assertion=" + *assertion;
  return request;
}

}  // namespace

absl::StatusOr<std::string> Credentials::Token() {
  const std::lock_guard lock(mutex_);
  if (environment_.now() >= renewal_) {
    failure_ = Renew();
    renewal_ = std::max(environment_.now() + kRenewalRetry, expiry_ - kRenewalLead);
  }
  if (!failure_.ok() && environment_.now() >= expiry_) return failure_;
  return token_;
}

void Credentials::Forget() {
  const std::lock_guard lock(mutex_);
  renewal_ = absl::InfinitePast();
}

absl::Status Credentials::Renew() {
  const absl::Time now = environment_.now();
  const std::string file = CredentialsFile();
  TALLY_ASSIGN_OR_RETURN(FetchRequest request,
                         file.empty() ? AskMetadataServer() : AskWithFile(file, now));
  request.timeout = absl::Seconds(5);
  const absl::StatusOr<FetchResponse> response = fetch_(std::move(request));
  const boost::json::value reply = ParseOrNull(response.ok() ? response->body : "");
  if (const std::string_view token = TextAt(reply, "access_token"); !token.empty()) {
    const boost::json::value& seconds = Member(reply, "expires_in");
    token_ = token;
    expiry_ = now + absl::Seconds(seconds.is_int64() ? seconds.get_int64() : 0);
    return absl::OkStatus();
  }

  const std::string cause = response.ok() ? fmt::format("HTTP {} {}", response->status,
                                                        TextAt(reply, "error_description"))
                                          : std::string(MessageOf(response.status()));
  if (!file.empty()) {
    return Error(ErrorCode::kUnavailable,
                 "Google gave no access token for {} ({}); check that the key is still active and "
                 "that this machine's clock is right",
                 file, cause);
  }
  return Error(ErrorCode::kUnavailable,
               "found no Google credentials (the metadata server: {}); set "
               "GOOGLE_APPLICATION_CREDENTIALS to a service account's key file, or for an emulator "
               "FIRESTORE_EMULATOR_HOST or DATASTORE_EMULATOR_HOST",
               cause);
}

}  // namespace tally::google
