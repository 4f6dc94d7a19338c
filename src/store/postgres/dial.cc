#include "store/postgres/dial.h"

#include <absl/strings/ascii.h>
#include <libpq-fe.h>

#include <algorithm>
#include <cstdlib>
#include <future>
#include <thread>

#include "core/error.h"

namespace tally::postgres {
namespace {

constexpr std::chrono::seconds kDialTimeout(30);

struct DialDefault {
  const char* keyword;
  const char* value;
  const char* variable = nullptr;  // Takes precedence, as the URL does.
};

constexpr auto kDialDefaults = std::to_array<DialDefault>({
    {"fallback_application_name", "tally"},
    {"connect_timeout", "2", "PGCONNECT_TIMEOUT"},
    // Of several hosts, the primary.
    {"target_session_attrs", "read-write", "PGTARGETSESSIONATTRS"},
    // Keeps an idle connection known to whatever translates addresses on the way.
    {"keepalives_idle", "30"},
});

// libpq quotes what it cannot parse. It also ends the password at the first @ or /, and would then
// quote the rest of it as a host, port or database that does not exist.
absl::Status CheckUrl(const std::string& url) {
  PQconninfoOption* options = PQconninfoParse(url.c_str(), nullptr);
  const bool parsed = options != nullptr;
  PQconninfoFree(options);

  std::string_view rest = url;
  if (const std::size_t scheme = rest.find("://"); scheme != std::string_view::npos) {
    rest.remove_prefix(scheme + 3);
  }
  if (const std::size_t end = rest.find_first_of("@/"); end != std::string_view::npos) {
    rest.remove_prefix(end + 1);
  }
  if (parsed && rest.substr(0, rest.find('?')).find('@') == std::string_view::npos) {
    return absl::OkStatus();
  }
  return Error(ErrorCode::kInvalid,
               "the PostgreSQL URL is malformed or has a parameter that libpq does not know. Write "
               "postgres://USER:PASSWORD@HOST:PORT/DATABASE?NAME=VALUE, with any @, / or % in the "
               "password as %40, %2F or %25, or give the password in PGPASSWORD");
}

Connection::Handle DialAndBlock(const std::string& url) {
  std::vector<const char*> keywords;
  std::vector<const char*> values;
  const auto set = [&](const char* keyword, const char* value) {
    keywords.push_back(keyword);
    values.push_back(value);
  };
  for (const auto& [keyword, value, variable] : kDialDefaults) {
    if (variable == nullptr || std::getenv(variable) == nullptr) set(keyword, value);
  }
  set("dbname", url.c_str());
  set("client_encoding", "UTF8");
  set(nullptr, nullptr);
  return {PQconnectdbParams(keywords.data(), values.data(), /*expand_dbname=*/1), PQfinish};
}

}  // namespace

absl::StatusOr<Connection::Handle> Dial(const std::string& url, const KeepWaiting& keep_waiting) {
  TALLY_RETURN_IF_ERROR(CheckUrl(url));
  // Only libpq's blocking call moves on from a silent host to the next one, and its other calls
  // block on DNS anyway. So it gets a thread that can be left behind.
  std::packaged_task<Connection::Handle()> task([url] { return DialAndBlock(url); });
  std::future<Connection::Handle> dialled = task.get_future();
  std::thread(std::move(task)).detach();

  const auto deadline = std::chrono::steady_clock::now() + kDialTimeout;
  while (dialled.wait_for(std::chrono::milliseconds(50)) != std::future_status::ready) {
    TALLY_RETURN_IF_ERROR(keep_waiting());
    if (std::chrono::steady_clock::now() > deadline) {
      return Error(ErrorCode::kUnavailable, "cannot connect to PostgreSQL: no answer in {} s",
                   kDialTimeout.count());
    }
  }
  Connection::Handle handle = dialled.get();
  if (PQstatus(handle.get()) == CONNECTION_OK) return handle;
  std::string cause = PQerrorMessage(handle.get());
  std::ranges::replace_if(cause, absl::ascii_isspace, ' ');
  absl::RemoveExtraAsciiWhitespace(&cause);
  return Error(ErrorCode::kUnavailable, "cannot connect to PostgreSQL: {}", cause);
}

}  // namespace tally::postgres
