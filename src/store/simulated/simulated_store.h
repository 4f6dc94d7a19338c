// A shared store in memory, for testing the engine. It promises no more than store/store.h does:
// transactions take no locks, so other servers' batches may come between a read and its commit.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <tuple>
#include <vector>

#include "store/store.h"

namespace tally {

// What the servers share.
struct SimulatedDatabase {
  using SetKey = std::tuple<std::string, Generation, std::string>;
  struct Versions {
    std::uint64_t any = 0;
    std::uint64_t exclusive = 0;
  };

  std::mutex mutex;
  std::map<SetKey, std::map<std::string, Count, std::less<>>> sets;
  std::map<MarkName, Mark> marks;
  std::map<std::string, Versions> versions;
  std::vector<Change> changes;
};

// What lies between one server and the database. By default, nothing goes wrong.
struct SimulatedNetwork {
  // Applies the batch if it may be, once however often it is called, and at any later time.
  using Delivery = std::function<Outcome()>;

  std::function<absl::Status()> before_read = absl::OkStatus;
  std::function<Outcome(const Delivery&)> commit = [](const Delivery& send) { return send(); };
};

std::unique_ptr<Store> OpenSimulatedStore(SimulatedDatabase& database, StoreTraits traits,
                                          SimulatedNetwork network = {});

}  // namespace tally
