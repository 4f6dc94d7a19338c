// Reading one set's ranking. It runs from the highest count down. Ties are in descending order of
// key bytes, except on Google's stores, which keep a fixed order of their own.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "core/error.h"
#include "core/records.h"

namespace tally {

struct PageQuery {
  std::optional<Entry> after;  // Start just past this place, whether or not a counter is there.
  std::int64_t skip = 0;       // Then pass over this many. Not used together with `after`.
  std::size_t limit = 0;
  bool reverse = false;  // Walk from the lowest count up.
  bool placed = false;   // Fill in Page::ahead and Page::above. Not used with `reverse`.
};

struct Page {
  std::vector<Entry> entries;  // Fewer than the limit only at the end of the ranking.
  std::int64_t ahead = 0;      // How many counters come before the first entry.
  std::int64_t above = 0;      // How many of those have a greater count.
};

enum class Ties : std::uint8_t {
  kShared,    // Only greater counts are ahead.
  kOrdered,   // So are the ties listed earlier.
  kReversed,  // The ranking is read backwards: all that is listed later is ahead.
};

// Where one counter stands.
struct PositionRead {
  std::string_view key;

  bool exists = false;
  Count count = 0;
  std::int64_t ahead = 0;
};

// All that one view reads is of one moment. It may hold up commits, so keep it briefly, on one
// thread, and make no other call to its store meanwhile.
class RankingView {
 public:
  virtual ~RankingView() = default;

  virtual absl::StatusOr<Page> ReadPage(const PageQuery& query) = 0;
  virtual absl::Status ReadPositions(Ties ties, std::span<PositionRead> positions) = 0;
  // Fills in `exists` and `count`, which is cheaper than a position.
  virtual absl::Status ReadCounts(std::span<CounterRead> counters) = 0;
  virtual absl::StatusOr<std::int64_t> ReadSize() = 0;

  // Promises that the next read is the last, which may save a round trip.
  virtual void EndWithNextRead() {}
};

}  // namespace tally
