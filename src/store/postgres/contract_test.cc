// tests/postgres/contract.test.mjs starts a database, and runs this with its URL.
#include "store/contract/contract.h"

#include <absl/time/clock.h>

#include <cstdlib>
#include <random>

#include "store/postgres/open.h"
#include "store/postgres/session.h"

namespace tally::contract {
namespace {

class PostgresDatabase : public Database {
 public:
  explicit PostgresDatabase(const char* url) : url_(url) {
    postgres::Pool pool(url);
    const absl::Status emptied = postgres::Session(pool, postgres::Access::kWrite)
                                     .Finish({{"DROP SCHEMA IF EXISTS tally CASCADE"}});
    EXPECT_TRUE(emptied.ok()) << emptied;
  }

  absl::StatusOr<std::unique_ptr<Store>> Open() override {
    const auto random = [] {
      std::random_device device;
      return std::uniform_int_distribution<std::uint64_t>()(device);
    };
    return OpenPostgresStore({.location = url_, .environment = {absl::Now, random}});
  }

 private:
  std::string url_;
};

std::unique_ptr<Database> CreatePostgresDatabase() {
  const char* url = std::getenv("TALLY_TEST_POSTGRES");
  return url == nullptr ? nullptr : std::make_unique<PostgresDatabase>(url);
}

INSTANTIATE_TEST_SUITE_P(Postgres, StoreContract,
                         testing::Values(Backend{.create = CreatePostgresDatabase}));

}  // namespace
}  // namespace tally::contract
