// The suite that every store passes, on Google's emulator in both modes.
#include "store/contract/contract.h"

#include <cstdio>
#include <map>

#include "engine/system_environment.h"
#include "store/google/open.h"
#include "store/google_testing/emulator.h"

namespace tally::contract {
namespace {

class EmulatedProject : public Database {
 public:
  explicit EmulatedProject(std::string_view scheme)
      : location_(fmt::format("{}://p{}", scheme, SystemEnvironment().random())) {}

  absl::StatusOr<std::unique_ptr<Store>> Open() override {
    // Short, and yet long enough that commits in a row find their counters hot.
    return OpenGoogleStore({.location = location_,
                            .commit_interval = absl::Milliseconds(25),
                            .environment = SystemEnvironment()});
  }

 private:
  const std::string location_;
};

std::unique_ptr<Database> CreateProject(google::Mode mode) {
  static std::map<google::Mode, absl::StatusOr<std::unique_ptr<google::Emulator>>> emulators;
  if (!emulators.contains(mode)) {
    const absl::Status& status = (emulators[mode] = google::Emulator::Start(mode)).status();
    if (!status.ok()) fmt::print(stderr, "No emulator: {}\n", MessageOf(status));
  }
  if (const absl::Status& status = emulators[mode].status(); !status.ok()) {
    EXPECT_TRUE(CodeOf(status) == ErrorCode::kNotFound && google::Variable("CI").empty()) << status;
    return nullptr;
  }
  return std::make_unique<EmulatedProject>(mode == google::Mode::kFirestore ? "firestore"
                                                                            : "datastore");
}

Backend BackendOf(google::Mode mode) {
  return {.create = [mode] { return CreateProject(mode); },
          .rankings_follow = true,
          .random_batches = 12,
          .counters_in_large_batch = 300};
}

INSTANTIATE_TEST_SUITE_P(Firestore, StoreContract,
                         testing::Values(BackendOf(google::Mode::kFirestore)));
INSTANTIATE_TEST_SUITE_P(Datastore, StoreContract,
                         testing::Values(BackendOf(google::Mode::kDatastore)));

}  // namespace
}  // namespace tally::contract
