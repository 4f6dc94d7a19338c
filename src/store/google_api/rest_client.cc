#include "store/google_api/rest_client.h"

#include <absl/time/clock.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <boost/json/serialize.hpp>

#include "fetch/json_fields.h"

namespace tally::google {
namespace {

constexpr absl::Duration kReadTimeout = absl::Seconds(15);
constexpr absl::Duration kWriteTimeout = absl::Seconds(10);
constexpr absl::Duration kReadPatience = absl::Seconds(4);
// A rate limit passes sooner than this. What lasts longer is a quota.
constexpr absl::Duration kExhaustionPatience = absl::Seconds(8);
constexpr std::size_t kMaxRequestBytes = 10U << 20U;
constexpr std::size_t kMaxEmulatorRequestBytes = 4U << 20U;

constexpr std::string_view kNotSent = "not sent";
constexpr std::string_view kExhausted = "RESOURCE_EXHAUSTED";

// What an error.status means. The HTTP code does not tell them apart.
struct Verdict {
  std::string_view status;
  Outcome outcome;  // Of a write.
  bool may_pass;
  std::string_view advice;  // {0} is the role.
};

constexpr auto kVerdicts = std::to_array<Verdict>({
    {"ABORTED", Outcome::kConflict, true, ""},
    {"ALREADY_EXISTS", Outcome::kConflict, false, ""},
    {"NOT_FOUND", Outcome::kConflict, false, "Check the names of the project and the database."},
    {"FAILED_PRECONDITION", Outcome::kConflict, false,
     "If an index is missing, `tally indexes` prints the definitions to deploy. If the database is "
     "in the other mode, change firestore:// to datastore:// or back."},
    {kExhausted, Outcome::kConflict, true,
     "A quota is used up: enable billing for the project, or raise the quota."},
    {"INVALID_ARGUMENT", Outcome::kRejected, false, ""},
    {"UNAUTHENTICATED", Outcome::kRejected, true,
     "Check GOOGLE_APPLICATION_CREDENTIALS, or the service account that this host runs as."},
    {"PERMISSION_DENIED", Outcome::kRejected, false,
     "Enable the API in the project, and grant Tally's service account {0}."},
    {kNotSent, Outcome::kRejected, true, ""},
});
constexpr Verdict kNoVerdict = {"", Outcome::kUnknown, true, ""};

// A stream that fails halfway is an array with an error among its items.
const boost::json::value& ErrorIn(const boost::json::value& body) {
  for (const boost::json::value& item : ItemsOf(body)) {
    if (!Member(item, "error").is_null()) return Member(item, "error");
  }
  return Member(body, "error");
}

}  // namespace

struct RestClient::Reply {
  boost::json::value body;
  const Verdict* verdict = nullptr;  // Null for a success.
  absl::Status failure;

  static Reply Failed(const Api& api, std::string_view status, std::string_view message) {
    const auto* known = std::ranges::find(kVerdicts, status, &Verdict::status);
    const Verdict* verdict = known == kVerdicts.end() ? &kNoVerdict : known;
    while (message.ends_with('.') || message.ends_with('\n')) message.remove_suffix(1);
    std::string text = fmt::format("{}: {}: {}", api.name, status, message);
    if (!verdict->advice.empty())
      text += ". " + fmt::format(fmt::runtime(verdict->advice), api.role);
    static const RE2 kSize("(?i)too (big|large)|exceeds|maximum");
    const bool too_large = status == "INVALID_ARGUMENT" && RE2::PartialMatch(text, kSize);
    return {.verdict = verdict,
            .failure = MakeError(too_large ? ErrorCode::kTooLarge : ErrorCode::kUnavailable, text)};
  }
};

absl::Duration BackOff(int failures, absl::Duration longest, const Environment& environment) {
  const absl::Duration most =
      std::min(longest, absl::Milliseconds(25) * (1 << std::min(failures, 16)));
  return most / 2 + most / 2 * static_cast<std::int64_t>(environment.random() % 1000) / 1000;
}

RestClient::RestClient(Environment environment)
    : environment_(std::move(environment)),
      credentials_([this](FetchRequest request) { return Fetch(std::move(request)); },
                   environment_) {}

void RestClient::StopAfter(absl::Duration grace) {
  std::int64_t unset = 0;
  stop_at_.compare_exchange_strong(unset, absl::ToUnixMicros(environment_.now() + grace));
}

absl::Duration RestClient::time_left() const {
  const std::int64_t stop_at = stop_at_;
  return stop_at == 0 ? absl::InfiniteDuration()
                      : absl::FromUnixMicros(stop_at) - environment_.now();
}

bool RestClient::stopped() const { return time_left() <= absl::ZeroDuration(); }

absl::StatusOr<FetchResponse> RestClient::Fetch(FetchRequest request) {
  if (stopped()) return Error(ErrorCode::kUnavailable, "the server is stopping");
  request.timeout = std::min(request.timeout, time_left());
  request.cancelled = [this] { return stopped(); };
  return http_.Fetch(request);
}

RestClient::Reply RestClient::Call(const Api& api, std::string_view path, const std::string& body,
                                   absl::Duration timeout) {
  const auto token = api.endpoint.emulated ? std::string("owner") : credentials_.Token();
  if (!token.ok()) {
    Reply reply = Reply::Failed(api, kNotSent, "");
    reply.failure = token.status();
    return reply;
  }
  const absl::StatusOr<FetchResponse> response =
      Fetch({.method = "POST",
             .url = api.endpoint.url + std::string(path),
             .headers = {"Authorization: Bearer " + *token, "Content-Type: application/json",
                         "x-goog-request-params: " + api.routing},
             .body = body,
             .timeout = timeout});
  if (!response.ok()) {
    const bool sent = CodeOf(response.status()) == ErrorCode::kOutcomeUnknown;
    return Reply::Failed(api, sent ? "no reply" : kNotSent, MessageOf(response.status()));
  }

  boost::json::value reply = ParseOrNull(response->body);
  if (const boost::json::value& error = ErrorIn(reply); !error.is_null()) {
    if (TextAt(error, "status") == "UNAUTHENTICATED") credentials_.Forget();
    return Reply::Failed(api, TextAt(error, "status"), TextAt(error, "message"));
  }
  if (response->status != 200 || !reply.is_structured()) {
    return Reply::Failed(api, fmt::format("HTTP {}", response->status), "not the API's own reply");
  }
  return {.body = std::move(reply)};
}

absl::StatusOr<boost::json::value> RestClient::Read(const Api& api, std::string_view path,
                                                    const boost::json::value& body) {
  const std::string text = serialize(body);
  const absl::Time deadline = environment_.now() + kReadPatience;
  for (int failures = 0;; ++failures) {
    Reply reply = Call(api, path, text, kReadTimeout);
    if (reply.verdict == nullptr) return std::move(reply.body);
    const absl::Duration pause = BackOff(failures, absl::Milliseconds(500), environment_);
    if (!reply.verdict->may_pass || pause > std::min(deadline - environment_.now(), time_left())) {
      return reply.failure;
    }
    absl::SleepFor(pause);
  }
}

CommitResult RestClient::Write(const Api& api, std::string_view path,
                               const boost::json::value& body) {
  const std::string text = serialize(body);
  const std::size_t limit = api.endpoint.emulated ? kMaxEmulatorRequestBytes : kMaxRequestBytes;
  if (text.size() > limit) {
    return {Outcome::kRejected,
            Error(ErrorCode::kTooLarge, "{} takes {} MiB in one commit; send fewer items at a time",
                  api.name, limit >> 20U)};
  }
  Reply reply = Call(api, path, text, kWriteTimeout);
  if (reply.verdict != nullptr && reply.verdict->status == "UNAUTHENTICATED") {
    reply = Call(api, path, text, kWriteTimeout);
  }
  if (reply.verdict == nullptr) {
    exhausted_since_ = 0;
    return {};
  }
  if (reply.verdict->status == kExhausted) {
    const absl::Time now = environment_.now();
    std::int64_t since = 0;
    if (!exhausted_since_.compare_exchange_strong(since, absl::ToUnixMicros(now)) &&
        now - absl::FromUnixMicros(since) > kExhaustionPatience) {
      return {Outcome::kRejected, reply.failure};
    }
    absl::SleepFor(BackOff(3, absl::Milliseconds(200), environment_));
  }
  return {reply.verdict->outcome, reply.failure};
}

}  // namespace tally::google
