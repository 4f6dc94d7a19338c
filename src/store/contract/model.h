// What a store should hold, in plain maps.
#pragma once

#include <initializer_list>
#include <map>
#include <optional>
#include <ostream>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "store/contract/edit.h"

namespace tally {

// For GoogleTest's messages.
void PrintTo(const Entry& entry, std::ostream* out);
void PrintTo(const Summary& summary, std::ostream* out);
void PrintTo(const MarkName& name, std::ostream* out);
void PrintTo(const Mark& mark, std::ostream* out);

namespace contract {

using SetId = std::tuple<std::string, Generation, std::string>;
using Counts = std::map<std::string, Count>;
using Marks = std::map<MarkName, Mark>;

SetId IdOf(const SetName& set);
// Exact whenever the whole sum fits, whatever the partial sums do.
Count WrappingSum(std::initializer_list<Count> terms);
// Nothing, if the counter does not exist afterwards.
std::optional<Count> CountAfter(const CounterEdit& edit, Count before);

struct Model {
  void Apply(const Edit& edit);
  [[nodiscard]] Summary SummaryOf(const SetName& set);
  // With ties in descending order of key.
  [[nodiscard]] std::vector<Entry> RankingOf(const SetName& set);

  std::map<SetId, Counts> sets;  // Emptied ones too.
  Marks marks;
  // What once existed or was written, so that its absence can be checked.
  std::map<SetId, std::set<std::string>> keys_used;
  std::set<MarkName> marks_used;
};

}  // namespace contract
}  // namespace tally
