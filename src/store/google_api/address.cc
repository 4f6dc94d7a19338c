#include "store/google_api/address.h"

#include <absl/strings/str_split.h>
#include <re2/re2.h>

#include <boost/url/decode_view.hpp>
#include <cstdlib>

namespace tally::google {

absl::Status CheckNamespace(Mode mode, std::string_view space) {
  if (space.empty()) return absl::OkStatus();
  if (mode == Mode::kFirestore) {
    return Error(ErrorCode::kInvalid, "only Datastore has namespaces; leave out ?namespace=");
  }
  const std::string name(space);
  if (!RE2::FullMatch(name, R"([\w.-]{1,100})") || RE2::FullMatch(name, "__.*__")) {
    return Error(ErrorCode::kInvalid, "a namespace is up to 100 letters, digits, '.', '-' and '_'");
  }
  return absl::OkStatus();
}

absl::StatusOr<Address> ParseAddress(std::string_view url) {
  // No URL parser takes the braces of a template, which people type as they are.
  static const RE2 kForm(
      R"((firestore|datastore)://([\w.:-]+)(?:/([\w-]+|\(default\)))?/?(?:\?(.*))?)");
  Address address;
  std::string scheme;
  std::string query;
  if (!RE2::FullMatch(std::string(url), kForm, &scheme, &address.project, &address.database,
                      &query)) {
    return Error(ErrorCode::kInvalid,
                 "expected firestore://PROJECT[/DATABASE] or datastore://PROJECT[/DATABASE]");
  }
  address.mode = scheme == "firestore" ? Mode::kFirestore : Mode::kDatastore;
  if (address.database == "(default)") address.database.clear();

  for (const absl::string_view item : absl::StrSplit(query, '&', absl::SkipEmpty())) {
    const std::pair<std::string, std::string> pair = absl::StrSplit(item, absl::MaxSplits('=', 1));
    const auto escaped = boost::urls::make_pct_string_view(pair.second);
    if (!escaped) return Error(ErrorCode::kInvalid, "write a '%' in {} as %25", pair.first);
    (pair.first == "namespace" ? address.space : address.parameters[pair.first]) =
        escaped->decode();
  }
  TALLY_RETURN_IF_ERROR(CheckNamespace(address.mode, address.space));
  return address;
}

Endpoint FindEndpoint(std::string_view service, const char* emulator_variable) {
  if (const std::string host = Variable(emulator_variable); !host.empty()) {
    return {.url = host.starts_with("http://") ? host : "http://" + host, .emulated = true};
  }
  const std::string chosen = Variable("TALLY_GOOGLE_ENDPOINT");
  return {.url = chosen.empty() ? fmt::format("https://{}.googleapis.com", service) : chosen};
}

std::string Variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

}  // namespace tally::google
