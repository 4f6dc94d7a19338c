#include "cli/client.h"

#include <absl/strings/ascii.h>
#include <absl/time/clock.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <thread>

#include "cli/url.h"
#include "core/key.h"
#include "fetch/json_fields.h"
#include "server/options.h"

namespace tally::cli {
namespace {

// The StateDirectory of packaging/tally.service.
constexpr const char* kServiceStore = "/var/lib/tally";

struct FoundToken {
  std::string token;
  std::string hint;
};

FoundToken FindToken(const Url& url, const std::string& store) {
  if (std::string token = Variable("TALLY_TOKEN"); !token.empty()) {
    return {std::move(token), "The token came from TALLY_TOKEN"};
  }
  if (!IsLoopback(url) || store.find("://") != std::string::npos) return {"", "Set TALLY_TOKEN"};
  std::string hint = "Set TALLY_TOKEN, or name the server's directory with --store";
  using Directories = std::vector<std::string>;
  for (const std::string& directory :
       store.empty() ? Directories{StoreOptions().location, kServiceStore} : Directories{store}) {
    const std::string path = fmt::format("{}/{}", directory, kAdminTokenFile);
    std::ifstream file(path);
    if (!file && errno == EACCES)
      hint = fmt::format("Set TALLY_TOKEN, or use sudo to read {}", path);
    if (std::string token; file >> token) {
      return {std::move(token), fmt::format("The token came from {}. {}", path, hint)};
    }
  }
  return {"", hint};
}

absl::Status Refusal(const FetchResponse& response, std::string_view url) {
  const boost::json::value reply = ParseOrNull(response.body);
  const boost::json::value& error = Member(reply, "error");
  for (int i = 0; i <= static_cast<int>(ErrorCode::kOutcomeUnknown); ++i) {
    const auto code = static_cast<ErrorCode>(i);
    if (NameOf(code) == TextAt(error, "code")) return MakeError(code, TextAt(error, "message"));
  }
  return Error(response.status >= 500 ? ErrorCode::kOutcomeUnknown : ErrorCode::kInvalid,
               "{} answered with HTTP status {}, and not as Tally does; check --url and any proxy",
               url, response.status);
}

}  // namespace

Parameter UrlFlag() {
  return {"--url", "URL", "The server", Parameter::Kind::kText, "http://" + ServeOptions().listen};
}

std::vector<Parameter> WithServerFlags(std::vector<Parameter> parameters) {
  using enum Parameter::Kind;
  parameters.push_back(UrlFlag());
  parameters.push_back(
      {"--store", "DIRECTORY", "Where to find the admin token, if TALLY_TOKEN is not set", kPath});
  return parameters;
}

absl::StatusOr<Client> Client::From(const Arguments& arguments) {
  Client client;
  client.url_ = arguments.Text("--url");
  while (client.url_.ends_with('/')) client.url_.pop_back();
  const auto url = ParseUrl(client.url_);
  if (!url || (url->scheme != "http" && url->scheme != "https") ||
      client.url_.find_first_of("?#@") != std::string::npos) {
    return WrongCall("--url must look like http://127.0.0.1:8259 or https://counts.example.com");
  }
  auto [token, hint] = FindToken(*url, arguments.Text("--store"));
  absl::StripAsciiWhitespace(&token);
  if (std::ranges::any_of(token, absl::ascii_iscntrl)) {
    return WrongCall("the token holds a control character");
  }
  client.token_ = std::move(token);
  client.token_hint_ = std::move(hint);
  return client;
}

absl::StatusOr<std::string> Client::Call(std::string_view method, std::string_view path,
                                         std::string body) const {
  // Merging, erasing and recounting take as long as the board is large.
  return Send(
      path, {.method = std::string(method), .body = std::move(body), .timeout = absl::Minutes(5)});
}

absl::StatusOr<std::string> Client::Insist(std::string_view method, std::string_view path,
                                           const std::string& body) const {
  for (absl::Duration pause = absl::Milliseconds(100);; pause *= 2) {
    auto reply = Call(method, path, body);
    if (reply.ok() || !MayPass(reply.status()) || pause > absl::Seconds(4)) return reply;
    absl::SleepFor(pause);
  }
}

absl::Status Client::Stream(std::string_view path, absl::Duration patience,
                            const std::function<absl::Status(std::string_view)>& on_data,
                            const std::function<bool()>& cancelled) const {
  absl::Status status;
  absl::Time heard = absl::Now();
  const auto take = [&](std::string_view data) {
    status = on_data(data);
    heard = absl::Now();
    return status.ok();
  };
  const auto give_up = [&] {
    if (absl::Now() - heard < patience) return cancelled && cancelled();
    status = Error(ErrorCode::kUnavailable, "{} has sent nothing for {}", url_,
                   absl::FormatDuration(patience));
    return true;
  };
  status.Update(
      Send(path, {.timeout = absl::InfiniteDuration(), .on_data = take, .cancelled = give_up})
          .status());
  return status;
}

absl::StatusOr<std::string> Client::Send(std::string_view path, FetchRequest request) const {
  request.url = url_ + std::string(path);
  request.headers = {"User-Agent: tally/" TALLY_VERSION, "Content-Type: application/json"};
  if (!token_.empty()) request.headers.push_back("Authorization: Bearer " + token_);
  auto response = http_->Fetch(request);
  if (!response.ok()) {
    const std::string_view cause = MessageOf(response.status());
    if (CodeOf(response.status()) == ErrorCode::kUnavailable) {
      return Error(ErrorCode::kUnavailable,
                   "cannot reach {}: {}. Start `tally serve`, or name the server with --url", url_,
                   cause);
    }
    return Error(ErrorCode::kOutcomeUnknown, "lost the connection to {}: {}{}", url_, cause,
                 request.method == "GET" ? "" : ". The call may have been applied");
  }
  if (response->status == 200) return std::move(response->body);
  absl::Status refusal = Refusal(*response, url_);
  if (CodeOf(refusal) != ErrorCode::kUnauthorized) return refusal;
  return Error(ErrorCode::kUnauthorized, "{}. {}", MessageOf(refusal), token_hint_);
}

bool MayPass(const absl::Status& failure) {
  const ErrorCode code = CodeOf(failure);
  return code == ErrorCode::kUnavailable || code == ErrorCode::kOutcomeUnknown ||
         code == ErrorCode::kRateLimited;
}

absl::StatusOr<std::string> BoardPath(const Arguments& arguments) {
  const std::string board = arguments.Text("BOARD");
  if (const auto status = CheckBoardName(board); !status.ok()) return WrongCall(MessageOf(status));
  return "/v1/boards/" + board;
}

absl::Status Overlap(std::size_t count, const std::function<absl::Status(std::size_t)>& job) {
  std::array<absl::Status, 3> statuses;
  std::atomic<std::size_t> next = 0;
  std::vector<std::jthread> threads;
  threads.reserve(statuses.size());
  for (absl::Status& status : statuses) {
    threads.emplace_back([&] {
      for (std::size_t i = next++; i < count; i = next++) {
        status = job(i);
        if (!status.ok()) next = count;
      }
    });
  }
  threads.clear();
  for (const absl::Status& status : statuses) TALLY_RETURN_IF_ERROR(status);
  return absl::OkStatus();
}

}  // namespace tally::cli
