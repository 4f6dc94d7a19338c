// Admits requests: finds out who is calling and what they may do, and holds the public to its
// rates, before anything else is read or written. Safe from any thread.
#pragma once

#include <span>

#include "engine/catalog.h"
#include "engine/engine.h"
#include "engine/rate_limiter.h"

namespace tally {

// Fails only its queries, so that what a commit has applied keeps its result.
void FailQueries(Request& request, const absl::Status& status);

class Gate {
 public:
  Gate(Catalog& catalog, RateLimiter& limiter, const EngineOptions& options, bool shared)
      : catalog_(catalog), limiter_(limiter), options_(options), shared_(shared) {}

  // Gives each request its results, with those of refused operations failed, and gives the boards
  // that they name. For a request that already has results, it only looks up the boards.
  Known Admit(std::span<Request* const> requests);

 private:
  absl::Status Identify(Request& request, absl::Time now);
  absl::Status LimitGuesses(const Caller& caller, std::int64_t guesses, absl::Time now);
  void CheckOperations(Request& request, const Known& known) const;
  absl::Status LimitRate(const Request& request, const Known& known, absl::Time now);

  Catalog& catalog_;
  RateLimiter& limiter_;
  const EngineOptions& options_;
  const bool shared_;
};

}  // namespace tally
