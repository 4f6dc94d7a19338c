// The words by which callers know reasons and rights.
#include "core/operation.h"
#include "core/rights.h"

namespace tally {

std::string_view NameOf(Reason reason) {
  switch (reason) {
    case Reason::kNone:
      return "";
    case Reason::kDuplicate:
      return "duplicate";
    case Reason::kUserLimit:
      return "user_limit";
    case Reason::kBot:
      return "bot";
    case Reason::kPrefetch:
      return "prefetch";
  }
  return "";
}

std::string_view NameOf(Right right) {
  switch (right) {
    case Right::kRead:
      return "read";
    case Right::kRank:
      return "rank";
    case Right::kIncrement:
      return "increment";
    case Right::kAdmin:
      return "admin";
  }
  return "";
}

}  // namespace tally
