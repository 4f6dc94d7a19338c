#include "store/google_api/cloud_tasks.h"

#include <absl/strings/escaping.h>
#include <absl/strings/match.h>
#include <re2/re2.h>

#include "core/digest.h"
#include "core/string_map.h"
#include "store/google_api/wire.h"

namespace tally::google {

absl::StatusOr<bool> CloudTasks::Wanted(const StoreOptions& options) {
  const auto given = std::ranges::count_if(
      std::array{options.tasks_queue, options.tasks_url, options.tasks_service_account},
      [](const std::string& option) { return !option.empty(); });
  if (given == 0) return false;
  if (given < 3) {
    return Error(ErrorCode::kInvalid,
                 "give all of --tasks-queue, --tasks-url and --tasks-service-account, or none");
  }
  if (!RE2::FullMatch(options.tasks_queue, R"(projects/[\w.:-]+/locations/[\w-]+/queues/[\w-]+)")) {
    return Error(ErrorCode::kInvalid,
                 "--tasks-queue must be projects/PROJECT/locations/LOCATION/queues/QUEUE");
  }
  if (!RE2::FullMatch(options.tasks_url, R"(https?://\S+/v1/tasks/roll-up)")) {
    return Error(ErrorCode::kInvalid, "--tasks-url must be https://HOST/v1/tasks/roll-up");
  }
  return true;
}

CloudTasks::CloudTasks(const StoreOptions& options, RestClient& client)
    : client_(client),
      options_(options),
      api_{.name = "Cloud Tasks",
           .role = "roles/cloudtasks.enqueuer, and roles/iam.serviceAccountUser on " +
                   options.tasks_service_account,
           .endpoint = FindEndpoint("cloudtasks", "CLOUD_TASKS_EMULATOR_HOST"),
           .routing = "parent=" + options.tasks_queue},
      verifier_((api_.endpoint.emulated ? api_.endpoint.url : "https://www.googleapis.com") +
                    "/oauth2/v3/certs",
                options.environment) {}

absl::Status CloudTasks::Schedule(std::string_view body, absl::Time time) {
  const std::string when = EncodeTime(time);
  const JsonObject request = {
      {"url", options_.tasks_url},
      {"httpMethod", "POST"},
      {"body", absl::Base64Escape(AbslView(body))},
      {"oidcToken", JsonObject{{"serviceAccountEmail", options_.tasks_service_account},
                               {"audience", options_.tasks_url}}}};
  // Names in sequence would make a hot spot of the queue.
  const JsonObject task = {{"name", options_.tasks_queue + "/tasks/" + Digest({when, body})},
                           {"scheduleTime", when},
                           {"httpRequest", request}};
  const CommitResult result =
      client_.Write(api_, "/v2/" + options_.tasks_queue + "/tasks", JsonObject{{"task", task}});
  return absl::StrContains(result.cause.message(), "ALREADY_EXISTS") ? absl::OkStatus()
                                                                     : result.cause;
}

absl::Status CloudTasks::Authenticate(std::string_view bearer) {
  TALLY_ASSIGN_OR_RETURN(const IdToken token, verifier_.Verify(bearer));
  if (token.issuer != "https://accounts.google.com" && token.issuer != "accounts.google.com") {
    return Error(ErrorCode::kUnauthorized, "the ID token was not issued by Google");
  }
  if (token.audience != options_.tasks_url) {
    return Error(ErrorCode::kUnauthorized, "the ID token's audience is not --tasks-url");
  }
  if (token.email != options_.tasks_service_account) {
    return Error(ErrorCode::kForbidden, "the ID token is not that of --tasks-service-account");
  }
  return absl::OkStatus();
}

}  // namespace tally::google
