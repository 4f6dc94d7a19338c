// The counters and sets that one batch touches: as the store has them, and as planned so far.
// What the store has not yet been asked for reads as absent. See core/workspace.h.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "core/error.h"
#include "core/records.h"
#include "core/string_map.h"

namespace tally {

using SetId = std::uint32_t;
using CounterId = std::uint32_t;

class CounterTable {
 public:
  CounterTable() = default;
  CounterTable(const CounterTable&) = delete;
  CounterTable& operator=(const CounterTable&) = delete;

  SetId Open(SetName name);
  // The key must stay valid until Clear().
  CounterId Open(SetId set, std::string_view key);

  [[nodiscard]] std::span<const SetName> sets() const { return sets_; }
  [[nodiscard]] std::size_t size() const { return stored_.size(); }
  [[nodiscard]] bool exists(CounterId counter) const { return planned_[counter].exists; }
  [[nodiscard]] Count count(CounterId counter) const { return planned_[counter].count; }
  [[nodiscard]] const absl::Status& refusal(CounterId counter) const {
    return stored_[counter].refusal;
  }
  Summary SummaryOf(SetId set);

  // Each fails, changing nothing, on overflow or if the store refuses that counter.
  absl::Status Add(CounterId counter, Count delta);
  absl::Status Assign(CounterId counter, Count count);
  absl::Status Remove(CounterId counter);
  // As Assign, but the total wraps.
  absl::Status Put(CounterId counter, Count count);
  // Gives the set a SummaryChange, even if none of its counters changes.
  void Touch(SetId set);

  // Whether the plan for this set does not commute with other servers' additions.
  [[nodiscard]] bool NeedsExclusion(SetId set) const { return set_plans_[set].exclusive; }

  [[nodiscard]] std::size_t Savepoint() const { return history_.size(); }
  void RollBack(std::size_t savepoint);
  // Forgets the plan, and keeps what the store has said.
  void Rewind();
  // Forgets everything.
  void Clear(std::size_t expected_sets, std::size_t expected_counters);

  // Hands out what has not been asked for yet.
  void Ask(Lookup& lookup);
  [[nodiscard]] bool complete() const;
  // Leaves out the sets that the batch retires.
  void AddChangesTo(Batch& batch) const;

 private:
  struct Planned {
    Count count = 0;
    bool exists = false;
    bool assigned = false;
  };
  struct SetPlan {
    Summary summary;
    std::uint32_t read = kUnread;  // An index into summaries_.
    bool is_period = false;
    bool touched = false;
    bool exclusive = false;
  };
  struct Step {
    CounterId counter;
    Planned before;
  };
  struct Address {
    SetId set;
    std::string_view key;
  };
  // Hashes and compares an id as its address, so that the index is small enough to stay in cache.
  struct ByAddress {
    using is_transparent = void;
    const std::vector<CounterRead>* stored;

    std::size_t operator()(const Address& address) const {
      return StringHash{}(address.key) + address.set * std::size_t{0x9E3779B97F4A7C15};
    }
    std::size_t operator()(CounterId id) const {
      return (*this)(Address{(*stored)[id].set, (*stored)[id].key});
    }
    bool operator()(CounterId id, const Address& address) const {
      return (*stored)[id].set == address.set && (*stored)[id].key == address.key;
    }
    bool operator()(CounterId id, CounterId other) const { return id == other; }
  };
  enum class Overflow : std::uint8_t { kRefuse, kWrap };
  static constexpr std::uint32_t kUnread = UINT32_MAX;

  SetPlan& PlanOf(SetId set);
  absl::Status Change(CounterId counter, Planned after, Overflow overflow);
  void Move(CounterId counter, Planned after);

  std::vector<SetName> sets_;
  std::vector<SetPlan> set_plans_;
  absl::flat_hash_map<std::tuple<std::string, Generation, std::string>, SetId> set_ids_;
  std::vector<SummaryRead> summaries_;
  std::size_t summaries_asked_ = 0;

  std::vector<CounterRead> stored_;
  std::vector<Planned> planned_;
  absl::flat_hash_set<CounterId, ByAddress, ByAddress> counter_ids_{0, {&stored_}, {&stored_}};
  std::size_t counters_asked_ = 0;

  // A second pass nearly always opens the same counters in the same order, and then hashes nothing.
  std::vector<CounterId> opened_;
  std::size_t opened_next_ = 0;

  std::vector<Step> history_;
};

}  // namespace tally
