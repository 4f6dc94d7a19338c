// The suite that holds every store to store/store.h and core/records.h. A store's test links
// tally_contract, describes its backend, and instantiates the suite:
//
//   namespace tally::contract {
//   INSTANTIATE_TEST_SUITE_P(Embedded, StoreContract, testing::Values(Backend{.create = Create}));
//   }
#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <memory>
#include <ostream>

#include "store/contract/edit.h"
#include "store/contract/model.h"
#include "store/store.h"

namespace tally::contract {

// Where one test keeps its data. It outlives the stores that it opens.
class Database {
 public:
  virtual ~Database() = default;
  // Unless the store is shared, the one opened before has been destroyed by now.
  virtual absl::StatusOr<std::unique_ptr<Store>> Open() = 0;
};

struct Backend {
  // A new, empty database. Null skips the test.
  std::function<std::unique_ptr<Database>()> create;
  // What store.h allows Google's stores: rankings and summaries that follow a commit a moment
  // later, and a fixed order of their own for ties.
  bool rankings_follow = false;
  bool own_tie_order = false;
  // How hard to push. TALLY_SOAK=1 runs 50 times as many random batches.
  int random_batches = 60;
  int counters_in_large_batch = 3000;
};

inline void PrintTo(const Backend& /*backend*/, std::ostream* out) { *out << "backend"; }

// Each test starts with one open store that has the boards "likes" and "views".
class StoreContract : public testing::TestWithParam<Backend> {
 protected:
  void SetUp() override;

  Store& store() { return *store_; }
  Model& model() { return model_; }
  std::unique_ptr<Store> Open();
  void Reopen();

  // Commits the edit, and applies it to the model.
  void Apply(const Edit& edit);
  // Compares every kind of read with the model.
  void Verify(Store& store);
  void Verify() { Verify(store()); }
  // Waits for the set's summary and ranking to be the model's, if this backend lets them follow.
  void Settle(Store& store, const SetName& set);

  const SetName likes_ = {.board = "likes", .generation = 7};
  const SetName views_ = {.board = "views", .generation = (Generation{1} << 63U) - 1};

 private:
  std::unique_ptr<Database> database_;
  std::unique_ptr<Store> store_;
  Model model_;
};

}  // namespace tally::contract
