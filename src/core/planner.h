// Runs the rules over a group of admitted requests, one pass at a time. See core/workspace.h.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/access.h"
#include "core/step.h"

namespace tally {

class Planner {
 public:
  enum class Part : std::uint8_t { kAllButQueries, kQueries };
  static Part PartOf(const Operation& operation) {
    return StageOf(operation) == Stage::kQuery ? Part::kQueries : Part::kAllButQueries;
  }

  // Takes on that part of each request, less the operations that have already failed.
  void Start(std::span<Request* const> requests, Part part);

  // Fills in the results as if the workspace were complete.
  void Pass(Workspace& workspace, const Facts& facts);

  // Fails the operations taken on.
  void Fail(const absl::Status& status);

  [[nodiscard]] std::size_t operations() const { return indexes_.size(); }

 private:
  struct Work {
    Request* request;
    std::size_t end;  // Its operations are in indexes_, from the previous one's end to here.
  };

  // Whether the operation at this place in indexes_ is done. Its request's began at `first`.
  template <typename Kind>
  bool TakeShortcut(CounterTable& counters, Request& request, std::size_t first, std::size_t place);

  std::vector<Work> work_;
  std::vector<std::uint32_t> indexes_;
  std::vector<std::optional<CounterId>> shortcuts_;  // One for each of indexes_.
};

}  // namespace tally
