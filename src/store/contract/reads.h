// A store's reads as plain values. Each fails the running test if the store fails.
#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <string>
#include <vector>

#include "store/contract/model.h"
#include "store/store.h"

namespace tally::contract {

template <typename T>
T Must(absl::StatusOr<T> result) {
  EXPECT_TRUE(result.ok()) << result.status();
  return result.ok() ? *std::move(result) : T();
}

void Must(const absl::Status& status);
// Whether the condition comes to hold, given far longer than any promise allows.
bool Eventually(const std::function<bool()>& condition);

// Those of the keys that exist.
Counts ReadCounts(Store& store, const SetName& set, const std::vector<std::string>& keys);
Summary ReadSummary(Store& store, const SetName& set);
Marks ReadMarks(Store& store, const std::vector<MarkName>& names);

// These three go page by page to the end.
std::vector<Entry> WalkRanking(Store& store, const SetName& set, PageQuery query);
std::vector<Entry> WalkKeys(Store& store, const SetName& set, KeyQuery query);
Marks WalkMarks(Store& store, MarkQuery query);

struct Contents {
  std::map<SetId, Counts> sets;
  Marks marks;
};

// Also checks that nothing comes twice or before its board's mark. `during` runs once, when the
// first mark arrives.
Contents TakeSnapshot(Store& store, std::function<void()> during = nullptr);
void ExpectSameContents(const Contents& contents, Model model);

}  // namespace tally::contract
