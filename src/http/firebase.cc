#include "http/firebase.h"

#include <algorithm>
#include <memory>
#include <utility>

namespace tally::http {
namespace {

constexpr std::string_view kFirebaseIssuer = "https://securetoken.google.com/";
constexpr std::size_t kMaxVerifiedBytes = 16U << 20U;
constexpr std::size_t kMaxUnverified = 4096;

}  // namespace

bool IsIdToken(std::string_view bearer) {
  return bearer.starts_with("eyJ") && std::ranges::count(bearer, '.') == 2;
}

FirebaseUsers::FirebaseUsers(boost::asio::io_context& loop, std::string keys_url,
                             Environment environment)
    : environment_(std::move(environment)),
      verifier_(std::move(keys_url), environment_),
      workers_(loop, 1, kMaxUnverified) {}

FirebaseUsers::~FirebaseUsers() { verifier_.Interrupt(); }

const IdToken* FirebaseUsers::Find(std::string_view token) const {
  const auto found = verified_.find(token);
  const bool valid = found != verified_.end() && environment_.now() < found->second.expiry;
  return valid ? &found->second : nullptr;
}

void FirebaseUsers::Verify(std::string_view token,
                           std::function<void(const absl::StatusOr<IdToken>&)> done) {
  auto user = std::make_shared<IdToken>();
  const auto verify = [this, token, user]() -> absl::Status {
    TALLY_ASSIGN_OR_RETURN(*user, verifier_.Verify(token));
    if (user->audience.empty() || user->subject.empty() ||
        user->issuer != std::string(kFirebaseIssuer) + user->audience) {
      return Error(ErrorCode::kUnauthorized, "this is not the ID token of a Firebase user");
    }
    return absl::OkStatus();
  };
  workers_.Run(verify, [this, token, user, done = std::move(done)](const absl::Status& outcome) {
    if (!outcome.ok()) return done(outcome);
    Remember(token, *user);
    done(*user);
  });
}

void FirebaseUsers::Remember(std::string_view token, const IdToken& user) {
  verified_bytes_ += token.size();
  // Forgetting costs each active user one more check of a signature.
  if (verified_bytes_ > kMaxVerifiedBytes) {
    verified_.clear();
    verified_bytes_ = token.size();
  }
  verified_[token] = user;
}

}  // namespace tally::http
