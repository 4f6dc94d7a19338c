// Which database a URL names, and where its API answers.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "core/error.h"

namespace tally::google {

enum class Mode : std::uint8_t { kFirestore, kDatastore };

struct Endpoint {
  std::string url;
  bool emulated = false;  // Then no credentials are looked for.
};

struct Address {
  Mode mode = Mode::kFirestore;
  std::string project;
  std::string database;                           // Empty for the default one.
  std::string space;                              // From ?namespace=.
  std::map<std::string, std::string> parameters;  // The rest of the query.
};

// firestore://PROJECT[/DATABASE][?...] or datastore://PROJECT[/DATABASE][?...].
absl::StatusOr<Address> ParseAddress(std::string_view url);
absl::Status CheckNamespace(Mode mode, std::string_view space);

// The emulator that the variable names, if it is set. Otherwise TALLY_GOOGLE_ENDPOINT, or the
// service's own address.
Endpoint FindEndpoint(std::string_view service, const char* emulator_variable);

// Empty if it is not set.
std::string Variable(const char* name);

}  // namespace tally::google
