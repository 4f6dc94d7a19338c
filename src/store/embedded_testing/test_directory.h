// A store's directory for one test, which is removed afterwards.
#pragma once

#include <absl/time/clock.h>

#include <cstdlib>
#include <filesystem>
#include <memory>
#include <string>

#include "store/embedded/embedded_store.h"

namespace tally::embedded {

// Checkpoints at every round, in many steps, and keeps no old period in memory.
inline Tuning Restless() {
  return {.checkpoint_bytes = 1,
          .checkpoint_step_bytes = 1,
          .idle_rounds = 0,
          .round_interval = std::nullopt};
}

class TestDirectory {
 public:
  TestDirectory() { TALLY_CHECK(mkdtemp(root_.data()) != nullptr); }
  TestDirectory(const TestDirectory&) = delete;
  TestDirectory& operator=(const TestDirectory&) = delete;
  ~TestDirectory() { std::filesystem::remove_all(root_); }

  // Does not exist at first.
  [[nodiscard]] std::filesystem::path path() const { return root_ + "/data"; }
  [[nodiscard]] std::filesystem::path database() const { return path() / "rocksdb"; }

  [[nodiscard]] absl::StatusOr<std::unique_ptr<EmbeddedStore>> Open(
      const Tuning& tuning = {.round_interval = std::nullopt}) const {
    return EmbeddedStore::Open({.location = path(), .environment = {.now = absl::Now}}, tuning);
  }

 private:
  std::string root_ = std::filesystem::temp_directory_path() / "tally-test-XXXXXX";
};

}  // namespace tally::embedded
