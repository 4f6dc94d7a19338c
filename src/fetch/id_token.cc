#include "fetch/id_token.h"

#include <absl/strings/escaping.h>
#include <absl/strings/str_split.h>
#include <re2/re2.h>

#include <atomic>
#include <mutex>
#include <optional>
#include <vector>

#include "core/string_map.h"
#include "fetch/http_client.h"
#include "fetch/json_fields.h"
#include "fetch/rs256.h"

namespace tally {
namespace {

constexpr std::size_t kMaxTokenBytes = 16'384;
constexpr absl::Duration kClockSkew = absl::Minutes(1);
constexpr absl::Duration kUnknownKeyInterval = absl::Minutes(1);
constexpr absl::Duration kFailedFetchInterval = absl::Seconds(1);

// Empty if the text is no base64url.
std::string FromBase64Url(std::string_view text) {
  std::string bytes;
  return absl::WebSafeBase64Unescape(AbslView(text), &bytes) ? bytes : std::string();
}

std::optional<absl::Time> TimeClaim(const boost::json::value& claims, std::string_view name) {
  const boost::json::value& claim = Member(claims, name);
  if (!claim.is_number()) return std::nullopt;
  return absl::UnixEpoch() + absl::Seconds(claim.to_number<double>());
}

absl::Status BadToken(std::string_view why) {
  return Error(ErrorCode::kUnauthorized, "the ID token {}", why);
}

}  // namespace

class IdTokenVerifier::Keys {
 public:
  Keys(std::string url, Environment environment)
      : url_(std::move(url)), environment_(std::move(environment)) {}

  absl::StatusOr<RsaKey> Find(std::string_view id) {
    if (auto key = Cached(id)) return *std::move(key);
    // A fetch holds up only the tokens that need it.
    const std::lock_guard fetching(fetch_mutex_);
    if (auto key = Cached(id)) return *std::move(key);
    if (now() >= next_fetch_) last_fetch_ = Refresh();
    TALLY_RETURN_IF_ERROR(last_fetch_);
    if (const auto found = keys_.find(id); found != keys_.end()) return found->second;
    return BadToken("was signed with an unknown key");
  }

  [[nodiscard]] absl::Time now() const { return environment_.now(); }
  void Interrupt() { interrupted_ = true; }

 private:
  std::optional<RsaKey> Cached(std::string_view id) {
    const std::lock_guard lock(keys_mutex_);
    const auto found = keys_.find(id);
    if (found == keys_.end() || now() >= expiry_) return std::nullopt;
    return found->second;
  }

  absl::Status Refresh() {
    const auto response =
        client_.Fetch({.url = url_, .timeout = absl::Seconds(5), .cancelled = [this] {
                         return interrupted_.load();
                       }});
    next_fetch_ = now() + kFailedFetchInterval;
    StringMap<RsaKey> keys;
    if (response.ok() && response->status == 200) {
      const boost::json::value set = ParseOrNull(response->body);
      for (const boost::json::value& item : ItemsOf(Member(set, "keys"))) {
        if (TextAt(item, "kty") != "RSA") continue;
        const auto key =
            RsaKey::FromNumbers(FromBase64Url(TextAt(item, "n")), FromBase64Url(TextAt(item, "e")));
        if (key) keys.emplace(TextAt(item, "kid"), *key);
      }
    }
    if (keys.empty()) {
      return Error(ErrorCode::kUnavailable, "could not fetch the signing keys from {}: {}", url_,
                   response.ok() ? fmt::format("HTTP {} with no keys", response->status)
                                 : std::string(MessageOf(response.status())));
    }
    int max_age_seconds = 0;
    RE2::PartialMatch(response->cache_control, R"(max-age=(\d+))", &max_age_seconds);
    const std::lock_guard lock(keys_mutex_);
    keys_ = std::move(keys);
    expiry_ = std::max(next_fetch_, now() + absl::Seconds(max_age_seconds));
    next_fetch_ = std::min(expiry_, now() + kUnknownKeyInterval);
    return absl::OkStatus();
  }

  const std::string url_;
  const Environment environment_;
  HttpClient client_;
  std::atomic<bool> interrupted_ = false;

  std::mutex fetch_mutex_;
  absl::Time next_fetch_ = absl::InfinitePast();
  absl::Status last_fetch_;

  // Changed under both mutexes, so either one allows reading.
  std::mutex keys_mutex_;
  StringMap<RsaKey> keys_;
  absl::Time expiry_ = absl::InfinitePast();
};

IdTokenVerifier::IdTokenVerifier(std::string keys_url, Environment environment)
    : keys_(std::make_unique<Keys>(std::move(keys_url), std::move(environment))) {}

IdTokenVerifier::~IdTokenVerifier() = default;

void IdTokenVerifier::Interrupt() { keys_->Interrupt(); }

absl::StatusOr<IdToken> IdTokenVerifier::Verify(std::string_view token) {
  if (token.size() > kMaxTokenBytes) return BadToken("is too long");
  const std::vector<std::string> parts = absl::StrSplit(AbslView(token), '.');
  if (parts.size() != 3) return BadToken("is malformed");
  const boost::json::value header = ParseOrNull(FromBase64Url(parts[0]));
  if (TextAt(header, "alg") != "RS256") return BadToken("is not signed with RS256");
  TALLY_ASSIGN_OR_RETURN(const RsaKey key, keys_->Find(TextAt(header, "kid")));
  if (!key.Verifies(token.substr(0, token.rfind('.')), FromBase64Url(parts[2]))) {
    return BadToken("has a wrong signature");
  }

  const boost::json::value claims = ParseOrNull(FromBase64Url(parts[1]));
  const absl::Time now = keys_->now();
  const std::optional<absl::Time> expiry = TimeClaim(claims, "exp");
  if (!expiry || *expiry <= now) return BadToken("has expired; get a new one");
  for (const std::string_view name : {"iat", "nbf", "auth_time"}) {
    if (TimeClaim(claims, name) > now + kClockSkew) return BadToken("is not valid yet");
  }
  const bool email_verified = Member(claims, "email_verified") == boost::json::value(true);
  return IdToken{.issuer = std::string(TextAt(claims, "iss")),
                 .audience = std::string(TextAt(claims, "aud")),
                 .subject = std::string(TextAt(claims, "sub")),
                 .email = std::string(email_verified ? TextAt(claims, "email") : ""),
                 .expiry = *expiry};
}

}  // namespace tally
