// What the commands on keys and on boards have in common.
#pragma once

#include "core/error.h"
#include "resp/plan.h"

namespace tally::resp {

// Redis has no empty sorted set, so a board that does not exist is no failure: it has no counters.
inline bool Failed(const Result& result) {
  return !result.status.ok() && CodeOf(result.status) != ErrorCode::kNotFound;
}
inline bool Existed(const Result& result) { return result.status.ok() && result.existed; }

// Of an answer that ends in a SetCount. Only one that may not create a counter can do without.
bool SetFailed(const Answer& answer);

// If any operation Failed(), writes its error and gives true.
bool ReportFailure(const Answer& answer, Writer& out);

// The count after an increment, as an integer.
void ReplyNewCount(const Answer& answer, Writer& out);

// How a count is spelled: Writer::BulkInteger or Writer::Score.
using Spelling = void (Writer::*)(Count);

template <Spelling kSpell>
void ReplyCountOrNull(const Answer& answer, Writer& out) {
  const Result& result = answer.results.front();
  if (Failed(result)) return out.Error(result.status);
  Existed(result) ? (out.*kSpell)(result.count) : out.Null();
}

template <Spelling kSpell>
void ReplyCountsOrNulls(const Answer& answer, Writer& out) {
  if (ReportFailure(answer, out)) return;
  out.Array(answer.results.size());
  for (const Result& result : answer.results) {
    Existed(result) ? (out.*kSpell)(result.count) : out.Null();
  }
}

}  // namespace tally::resp
