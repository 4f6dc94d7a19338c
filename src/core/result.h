// The answer to one operation. core/operation.h says which fields each one fills in.
#pragma once

#include <absl/status/status.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/operation.h"

namespace tally {

struct RankedItem {
  std::int64_t rank = 0;  // From 1; ties share one.
  std::string key;
  Count count = 0;
  std::string title;  // Empty if it has none.

  bool operator==(const RankedItem&) const = default;
};

struct Ranking {
  std::vector<RankedItem> items;
  std::string next;  // A cursor that is safe in a URL; empty at the end.
};

struct DayCount {
  absl::CivilDay day;
  Count count = 0;
};
using History = std::vector<DayCount>;

struct BoardInfo {
  std::string name;
  Summary summary;
  std::string settings_json;  // An object with every setting; null where there is none.
};
using BoardList = std::vector<BoardInfo>;

struct TokenInfo {
  std::string name;
  std::string rights_json;  // As in CreateToken.
  std::string secret;
};
using TokenList = std::vector<TokenInfo>;

struct IgnoredHit {
  std::int64_t time = 0;  // Unix seconds.
  std::string key;
  std::string reason;   // The name of a Reason or an ErrorCode.
  std::string message;  // Of an error.
};
using IgnoredList = std::vector<IgnoredHit>;  // Newest first.

using Detail =
    std::variant<Ranking, History, BoardInfo, BoardList, TokenInfo, TokenList, IgnoredList>;

struct Result {
  absl::Status status;   // If it is a failure, nothing else here has a meaning.
  std::string_view key;  // Normalised, and past any alias. Lives as long as the request.
  Count count = 0;
  Count applied = 0;
  std::optional<Count> mine;
  std::int64_t position = 0;
  Reason reason = Reason::kNone;
  bool existed = false;
  bool changed = false;
  std::unique_ptr<Detail> detail;

  template <typename T>
  [[nodiscard]] const T& As() const {
    return std::get<T>(*detail);
  }
};

}  // namespace tally
