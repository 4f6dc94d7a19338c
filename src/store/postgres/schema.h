// The schema `tally`: its tables, its format version, and how names become columns.
#pragma once

#include <cstdint>

#include "core/records.h"
#include "store/postgres/pool.h"

namespace tally::postgres {

// The first half of each advisory lock's key: "TALY". A board's second half is below kBoardLocks.
inline constexpr std::int64_t kLockClass = 0x54414C59;
inline constexpr std::int64_t kBoardLocks = 1024;

// Creates the schema or brings it up to date, while other servers try the same. Leaves a newer one
// untouched.
absl::Status Migrate(Pool& pool);

// Fails `verdict` unless the format is this build's, and keeps it so until the transaction ends.
Statement CheckFormat(absl::Status& verdict);

// A digest of the name, so that no statement has to look a set up first. Two sets with the same id
// could not both be written, since it is the primary key.
std::int64_t SetId(const SetName& set);
std::vector<std::int64_t> SetIds(std::span<const SetName> sets);

// Valid text that sorts after every key.
std::string PastEveryKey();

// The columns of the marks' primary key, in its order.
struct MarkNames {
  void Add(const MarkName& name);
  std::vector<Parameter> Take();

  Array generations{Type::kBigint};
  Array kinds{Type::kText};
  Array boards{Type::kText};
  Array keys{Type::kText};
  Array subjects{Type::kText};
};

}  // namespace tally::postgres
