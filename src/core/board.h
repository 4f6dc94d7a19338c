// A board as its mark records it. Immutable once shared.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/records.h"
#include "core/settings.h"

namespace tally {

// Work on users' gifts that is too large for one commit. The commit that records a job switches
// what readers see; any server that finds the job here settles its gifts one by one, then removes
// it.
struct Job {
  enum class Kind : std::uint8_t {
    kMerge,     // Move the gifts of `key` to the key that it is now an alias of.
    kDelete,    // Remove the gifts that the deletion of `key` disowned.
    kWithdraw,  // Take back and remove the gifts of `subject`.
    kForget,    // Remove them, and keep the counts.
  };

  std::uint64_t id = 0;
  Kind kind = Kind::kMerge;
  std::string key;
  std::string subject;
};

// What has ever happened in a generation. Each spares the boards where it has not some work.
struct Features {
  bool gifts = false;
  bool key_marks = false;
  bool titles = false;
  bool periods = false;
  // A count was lowered by other means than an undo, so it may be less than its users gave.
  bool lowered = false;
};

struct Board {
  std::string name;
  Generation generation = 0;
  Settings settings;
  Features features;
  std::vector<Job> jobs;
  std::string record;  // What DecodeBoard made this from. EncodeBoard ignores it.
};

using BoardPtr = std::shared_ptr<const Board>;

// The value of a kBoard mark.
std::string EncodeBoard(const Board& board);
absl::StatusOr<Board> DecodeBoard(std::string_view name, std::string_view value);

MarkName BoardMarkName(std::string_view board);
// A board's set for all time (with its placement), or for a period.
SetName SetOf(const Board& board, std::string_view period = {});
// From 64 random bits.
Generation MakeGeneration(std::uint64_t random);

}  // namespace tally
