#include "store/contract/contract.h"

#include <chrono>

#include "store/embedded_testing/test_directory.h"

namespace tally::contract {
namespace {

class TunedDatabase : public Database {
 public:
  explicit TunedDatabase(const embedded::Tuning& tuning) : tuning_(tuning) {}
  absl::StatusOr<std::unique_ptr<Store>> Open() override { return directory_.Open(tuning_); }

 private:
  embedded::Tuning tuning_;
  embedded::TestDirectory directory_;
};

std::unique_ptr<Database> AsShipped() {
  return std::make_unique<TunedDatabase>(embedded::Tuning{});
}

std::unique_ptr<Database> UnderConstantUpkeep() {
  embedded::Tuning tuning = embedded::Restless();
  tuning.round_interval = std::chrono::milliseconds(1);
  return std::make_unique<TunedDatabase>(tuning);
}

INSTANTIATE_TEST_SUITE_P(Embedded, StoreContract,
                         testing::Values(Backend{.create = AsShipped},
                                         Backend{.create = UnderConstantUpkeep}));

}  // namespace
}  // namespace tally::contract
