// The journal: one numbered record for each commit, with what it did to the sets in memory. A
// record holds counts and not differences, so replaying it over pages that are newer does no harm.
#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "store/embedded/coding.h"
#include "store/embedded/database.h"
#include "store/ranked/ranked_set.h"

namespace tally::embedded {

using ranked::CounterWrite;

// Owns none of its strings.
struct JournalRecord {
  std::vector<std::string_view> sets;     // Set keys.
  std::vector<CounterWrite> counters;     // Their hints are not stored.
  std::vector<std::string_view> retired;  // Lives, which end after the counters are written.

  void Clear() {
    sets.clear();
    counters.clear();
    retired.clear();
  }
};

// Where the journal has got to. Only the sequence is stored; the rest measures what a restart
// costs.
struct JournalPosition {
  std::uint64_t sequence = 0;
  std::uint64_t bytes = 0;
  std::uint64_t counters = 0;

  [[nodiscard]] JournalPosition After(const JournalRecord& record, std::size_t record_bytes) const;
};

void EncodeRecord(const JournalRecord& record, Encoder& out);

// The sequence of the last record that the pages are sure to hold.
absl::StatusOr<std::uint64_t> ReadCheckpoint(const Database& database, const Moment& moment);

// Hands over the records after this sequence, in order, each with its size. Fails at a gap.
absl::Status ReplayJournal(const Database& database, const Moment& moment, std::uint64_t after,
                           absl::FunctionRef<absl::Status(JournalRecord&, std::size_t)> replay);

}  // namespace tally::embedded
