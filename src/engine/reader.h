// Answers the point reads and the queries of a group of admitted requests. For one thread.
#pragma once

#include <span>

#include "core/planner.h"
#include "engine/catalog.h"
#include "engine/queries.h"

namespace tally {

class Reader {
 public:
  Reader(Catalog& catalog, const QuerySources& sources) : catalog_(catalog), sources_(sources) {}

  // Fills in the results of that part of each request.
  void Read(std::span<Request* const> requests, Planner::Part part, KnownBoards& boards,
            absl::Time now);

 private:
  absl::Status RunRules(const KnownBoards& boards, absl::Time now);
  // Whether the results must be read again. Brings `boards` up to date.
  absl::StatusOr<bool> Outdated(std::span<Request* const> requests, Planner::Part part,
                                KnownBoards& boards);

  Catalog& catalog_;
  const QuerySources sources_;
  Planner planner_;
  Workspace workspace_;
};

}  // namespace tally
