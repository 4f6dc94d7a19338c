#include "store/simulated/simulated_store.h"

#include "store/contract/contract.h"

namespace tally::contract {
namespace {

class InMemory : public Database {
 public:
  absl::StatusOr<std::unique_ptr<Store>> Open() override {
    return OpenSimulatedStore(database_, {.shared = true,
                                          .catalog_age = absl::Seconds(1),
                                          .change_interval = absl::Milliseconds(10)});
  }

 private:
  SimulatedDatabase database_;
};

INSTANTIATE_TEST_SUITE_P(Simulated, StoreContract,
                         testing::Values(Backend{
                             .create = [] { return std::make_unique<InMemory>(); },
                             .random_batches = 20,
                             .counters_in_large_batch = 100}));

}  // namespace
}  // namespace tally::contract
