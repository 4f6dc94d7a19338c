// Marks, generations and snapshots.
#include <thread>

#include "store/contract/contract.h"
#include "store/contract/reads.h"

namespace tally::contract {
namespace {

using enum MarkKind;

TEST_P(StoreContract, WritesReplacesAndDeletesEveryKindOfMark) {
  std::string bytes;
  for (int byte = 0; byte < 256; ++byte) bytes += static_cast<char>(byte);
  const std::vector<MarkName> names = {BoardMark("third"),
                                       TokenMark("a/b token"),
                                       MarkOf(kKey, likes_, "a"),
                                       MarkOf(kTitle, likes_, "a"),
                                       MarkOf(kTitle, views_, "a"),
                                       MarkOf(kId, likes_, "", "same"),
                                       MarkOf(kId, likes_, "", "SAME"),
                                       MarkOf(kGift, likes_, "a", "same")};
  for (const std::optional<std::string>& value : {std::optional(bytes), {""}, {}}) {
    Edit edit;
    for (const MarkName& name : names) {
      edit.marks.push_back({.name = name});
      if (value) edit.marks.back().mark = Mark{*value, name.kind == kId ? Tomorrow() : 0};
    }
    Apply(edit);
    Verify();
  }
}

TEST_P(StoreContract, KeepsAMarkWhoseExpiryWasLifted) {
  const MarkName gift = MarkOf(kGift, likes_, "a", "user");
  Apply({.marks = {{gift, Mark{"long expired", 1}}}});
  Apply({.marks = {{gift, Mark{"renewed", Tomorrow()}}}});
  Verify();
  Apply({.marks = {{gift, Mark{"for good"}}}});
  Reopen();
  Verify();
}

TEST_P(StoreContract, KeepsABoardsMarkOfAMegabyte) {
  std::string value(1'000'000, 'x');
  for (std::size_t i = 0; i < value.size(); ++i) value[i] = static_cast<char>(i * i >> 5U);
  Apply({.marks = {{BoardMark("likes"), Mark{value}}}});
  Reopen();
  Verify();
}

TEST_P(StoreContract, ScansTheGiftsOfOneKeyOrOneSubject) {
  Edit edit = {.marks = {{MarkOf(kGift, views_, "a", "u1"), Mark{"elsewhere"}},
                         {MarkOf(kId, likes_, "", "u1"), Mark{"no gift", Tomorrow()}}}};
  Marks of_key;
  Marks of_subject;
  for (const std::string key : {"a", "a/b", "ab", "b", "猫"}) {
    for (const std::string user : {"u1", "u2", "u3", "u4", "u5"}) {
      const MarkName name = MarkOf(kGift, likes_, key, user);
      edit.marks.push_back({name, Mark{key + user}});
      if (key == "a") of_key.emplace(name, Mark{key + user});
      if (user == "u1") of_subject.emplace(name, Mark{key + user});
    }
  }
  Apply(edit);
  const MarkQuery gifts = {kGift, likes_.board, likes_.generation, "", "", "", 2};
  MarkQuery by_key = gifts;
  by_key.key = "a";
  EXPECT_EQ(WalkMarks(store(), by_key), of_key);
  MarkQuery by_subject = gifts;
  by_subject.subject = of_subject.begin()->first.subject;
  EXPECT_EQ(WalkMarks(store(), by_subject), of_subject);
}

// As a job does that works through a key's gifts.
TEST_P(StoreContract, GoesOnWithAScanWhoseMarksAreDeleted) {
  Edit edit;
  for (const char* user : {"u1", "u2", "u3", "u4", "u5"}) {
    edit.marks.push_back({MarkOf(kGift, likes_, "a", user), Mark{"1"}});
  }
  Apply(edit);
  MarkQuery query = {kGift, likes_.board, likes_.generation, "a", "", "", 2};
  std::size_t deleted = 0;
  do {
    const MarkPage page = Must(store().ScanMarks(query));
    Edit deletion;
    for (const StoredMark& stored : page.marks) deletion.marks.push_back({.name = stored.name});
    if (!page.marks.empty()) Apply(deletion);
    deleted += page.marks.size();
    query.cursor = page.cursor;
  } while (!query.cursor.empty() && deleted <= edit.marks.size());
  EXPECT_EQ(deleted, edit.marks.size());
  Verify();
}

TEST_P(StoreContract, StartsAfreshUnderANewGeneration) {
  const auto filling = [](const SetName& set, Count amount) {
    return Edit{.counters = {{set, "a", amount}, {Period(set, "y2026"), "a", amount}},
                .marks = {{MarkOf(kGift, set, "a", "user"), Mark{"1"}},
                          {MarkOf(kId, set, "", "id"), Mark{"1", Tomorrow()}}}};
  };
  Apply(filling(likes_, 5));
  Apply(filling(views_, 6));
  const SetName emptied = {.board = likes_.board, .generation = 8};
  Apply({.counters = {{emptied, "b", 1}},
         .marks = {{BoardMark(likes_.board), Mark{"emptied"}}},
         .retirements = {{likes_.board, likes_.generation}}});
  EXPECT_TRUE(ReadCounts(store(), emptied, {"a"}).empty());
  EXPECT_TRUE(ReadMarks(store(), {MarkOf(kGift, emptied, "a", "user")}).empty());
  Verify();

  Apply(filling(emptied, 2));
  Apply({.marks = {{.name = BoardMark(views_.board)}},
         .retirements = {{views_.board, views_.generation}}});
  Reopen();
  Verify();
}

TEST_P(StoreContract, SnapshotsOneMomentAndHoldsNothingUp) {
  Apply({.counters = {{likes_, "a", 1}, {likes_, "gone", 2}, {views_, "a", 3}},
         .marks = {{MarkOf(kTitle, likes_, "a"), Mark{"old"}}}});
  const Model before = model();
  const Contents contents = TakeSnapshot(store(), [&] {
    std::thread([&] {
      Apply({.counters = {{likes_, "a", 10},
                          {likes_, "gone", 0, CounterChange::Kind::kRemove},
                          {Period(likes_, "y2026"), "new", 1}},
             .marks = {{MarkOf(kTitle, likes_, "a"), Mark{"new"}}, {.name = BoardMark("views")}},
             .retirements = {{views_.board, views_.generation}}});
      EXPECT_EQ(ReadCounts(store(), likes_, {"a"}), (Counts{{"a", 11}}));
    }).join();
  });
  ExpectSameContents(contents, before);
  Verify();
}

TEST_P(StoreContract, EndsASnapshotAtTheSinksFirstFailure) {
  Apply({.counters = {{likes_, "a", 1}, {views_, "a", 1}}});
  for (const bool marks_fail : {true, false}) {
    int failures = 0;
    const auto answer = [&](bool fail) {
      if (!fail && failures == 0) return absl::OkStatus();
      ++failures;
      return Error(ErrorCode::kUnavailable, "the reader left");
    };
    const absl::Status status = store().Snapshot(
        {.mark = [&](const StoredMark&) { return answer(marks_fail); },
         .counters = [&](const SetName&, std::span<const Entry>) { return answer(true); }});
    EXPECT_FALSE(status.ok());
    EXPECT_EQ(failures, 1);
  }
  Verify();
}

}  // namespace
}  // namespace tally::contract
