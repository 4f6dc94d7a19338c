// What the commands on keys and on boards have in common.
#pragma once

#include <string_view>

#include "core/error.h"
#include "resp/parser.h"
#include "resp/plan.h"

namespace tally::resp {

// Redis has no empty sorted set, so a board that does not exist is no failure: it has no counters.
inline bool Failed(const Result& result) {
  return !result.status.ok() && CodeOf(result.status) != ErrorCode::kNotFound;
}
inline bool Existed(const Result& result) { return result.status.ok() && result.existed; }

// Each of these writes an error and gives true, or writes nothing.

// If any operation Failed().
bool ReportFailure(const Answer& answer, Writer& out);
// If any operation did not succeed: a write cannot make do without its counter.
bool ReportFailedWrite(const Answer& answer, Writer& out);
// For commands of several operations, of which none may run if one is bound to fail.
bool RefuseKey(std::string_view key, Plan& plan);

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
