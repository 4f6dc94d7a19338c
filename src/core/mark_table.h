// The marks that one batch touches: as the store has them, and as planned so far. What the store
// has not yet been asked for reads as absent. See core/workspace.h.
#pragma once

#include <absl/container/flat_hash_set.h>

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "core/records.h"

namespace tally {

using MarkId = std::uint32_t;

// A MarkName that owns nothing.
struct MarkAddress {
  MarkKind kind;
  std::string_view board;
  Generation generation;
  std::string_view key;
  std::string_view subject;

  bool operator==(const MarkAddress&) const = default;
};

class MarkTable {
 public:
  MarkTable() = default;
  MarkTable(const MarkTable&) = delete;
  MarkTable& operator=(const MarkTable&) = delete;

  MarkId Open(const MarkAddress& address);
  MarkId Open(const MarkName& name) { return Open(AddressOf(name)); }

  [[nodiscard]] std::size_t size() const { return stored_.size(); }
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
  // Hashes and compares an id as its address, so that each name is kept once.
  struct ByAddress {
    using is_transparent = void;
    const std::vector<MarkRead>* stored;

    std::size_t operator()(const MarkAddress& address) const;
    std::size_t operator()(MarkId id) const { return (*this)(AddressOf((*stored)[id].name)); }
    bool operator()(MarkId id, const MarkAddress& address) const {
      return AddressOf((*stored)[id].name) == address;
    }
    bool operator()(MarkId id, MarkId other) const { return id == other; }
  };

  static MarkAddress AddressOf(const MarkName& name) {
    return {name.kind, name.board, name.generation, name.key, name.subject};
  }

  std::vector<MarkRead> stored_;
  std::vector<std::uint32_t> latest_;  // For each mark, an index into writes_.
  std::vector<Write> writes_;
  absl::flat_hash_set<MarkId, ByAddress, ByAddress> ids_{0, {&stored_}, {&stored_}};
  std::size_t asked_ = 0;
};

}  // namespace tally
