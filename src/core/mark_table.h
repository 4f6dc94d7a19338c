// The marks that one batch touches: as the store has them, and as planned so far. What the store
// has not yet been asked for reads as absent. See core/workspace.h.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/records.h"

namespace tally {

using MarkId = std::uint32_t;

class MarkTable {
 public:
  MarkId Open(MarkName name);

  // Null if absent. Good until the next call that is not const.
  [[nodiscard]] const Mark* Get(MarkId mark) const;
  void Put(MarkId mark, std::optional<Mark> value);

  [[nodiscard]] std::size_t Savepoint() const { return writes_.size(); }
  void RollBack(std::size_t savepoint);
  void Clear();

  void Ask(Lookup& lookup);
  [[nodiscard]] bool complete() const { return asked_ == stored_.size(); }
  // Leaves out the marks that the batch retires.
  void AddChangesTo(Batch& batch) const;

 private:
  static constexpr std::uint32_t kUnwritten = UINT32_MAX;
  struct Write {
    MarkId mark;
    std::uint32_t previous;  // This mark's write before, as in latest_.
    std::optional<Mark> value;
  };

  std::vector<MarkRead> stored_;
  std::vector<std::uint32_t> latest_;  // For each mark, an index into writes_.
  std::vector<Write> writes_;
  absl::flat_hash_map<MarkName, MarkId> ids_;
  std::size_t asked_ = 0;
};

}  // namespace tally
