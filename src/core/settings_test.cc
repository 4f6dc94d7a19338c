#include "core/settings.h"

#include <gmock/gmock.h>

#include "core/board.h"
#include "core/digest.h"
#include "core/marks.h"

namespace tally {
namespace {

constexpr std::string_view kEverySetting =
    R"({"public":["read","rank"],"origins":["https://example.com"],"keys":"url","keep_query":["p"],)"
    R"("user_limit":50,"user_limit_seconds":60,"windows":["day","7d"],"timezone":"Asia/Tokyo",)"
    R"("hidden":["/a"],"public_key_pattern":"/.*","public_max_keys":5,"public_rate":9,)"
    R"("firebase_project":"app","document":"like/{key}","field":"n","total_document":"all/all",)"
    R"("create_documents":true})";

TEST(BoardSettings, ComeBackAsTheyWereGiven) {
  EXPECT_EQ(SettingsToJson(PatchSettings({}, kEverySetting).value()), kEverySetting);
}

TEST(BoardSettings, NullRestoresEachDefault) {
  const Settings restored =
      PatchSettings(
          PatchSettings({}, kEverySetting).value(),
          R"({"public":null,"origins":null,"keys":null,"keep_query":null,"user_limit":null,)"
          R"("user_limit_seconds":null,"windows":null,"timezone":null,"hidden":null,)"
          R"("public_key_pattern":null,"public_max_keys":null,"public_rate":null,"field":null,)"
          R"("firebase_project":null,"document":null,"total_document":null,)"
          R"("create_documents":null})")
          .value();
  EXPECT_EQ(SettingsToJson(restored), SettingsToJson({}));
}

TEST(BoardSettings, ARefusalNamesTheSetting) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"colour", "1"},
      {"public", R"(["admin"])"},
      {"public", R"("read")"},
      {"origins", R"(["example.com"])"},
      {"origins", R"(["https://example.com/blog"])"},
      {"keys", R"("URL")"},
      {"user_limit", "0"},
      {"user_limit", "1.5"},
      {"windows", R"(["32d"])"},
      {"windows", R"(["07d"])"},
      {"timezone", R"("/etc/localtime")"},
      {"timezone", R"("Mars/Olympus")"},
      {"hidden", R"([""])"},
      {"public_key_pattern", R"("(")"},
      {"document", R"("like/all")"},
      {"create_documents", "1"},
  };
  for (const auto& [name, value] : cases) {
    const absl::Status status =
        PatchSettings({}, fmt::format(R"({{"{}":{}}})", name, value)).status();
    EXPECT_EQ(CodeOf(status), ErrorCode::kInvalid) << name << value;
    EXPECT_THAT(std::string(MessageOf(status)), testing::HasSubstr(name));
  }
}

TEST(Times, OnlyStrictDatesAndTimesAreTaken) {
  EXPECT_EQ(ParseTime("1970-01-01T02:00:01.5+02:00").value(), 1);
  for (const char* time :
       {"infinite-future", "2026-10-24", "2026-02-30T00:00:00Z", "1969-12-31T23:59:59Z"}) {
    EXPECT_FALSE(ParseTime(time).ok()) << time;
  }
  for (const char* day : {"2026-2-3", "2026-02-30", " 2026-02-03", "12026-02-03"}) {
    EXPECT_FALSE(ParseDay("at", day).ok()) << day;
  }
  EXPECT_EQ(PeriodOf(Window::Unit::kWeek, absl::CivilDay(2027, 1, 3)), "w2026-12-28");
  EXPECT_EQ(PeriodOf(Window::Unit::kWeek, absl::CivilDay(2027, 1, 4)), "w2027-01-04");
}

// Users have these bytes in their stores and backups.
TEST(StoredMarks, KeepTheirFormat) {
  const std::string board = fmt::format(
      R"({{"generation":7,"gifts":true,"jobs":[{{"id":3,"kind":"merge","key":"/a","subject":""}}],)"
      R"("settings":{}}})",
      kEverySetting);
  EXPECT_EQ(EncodeBoard(DecodeBoard("b", board).value()), board);
  EXPECT_FALSE(DecodeBoard("b", R"({"generation":7})").ok());

  const Gift gift = DecodeGift("2 5 1792411200000 20745 3 4");
  EXPECT_EQ(gift.given, 5);
  EXPECT_EQ(gift.parts.at(0).day, absl::CivilDay(2026, 10, 19));
  EXPECT_EQ(Encode(gift), "2 5 1792411200000 20745 3 4");
  EXPECT_EQ(DecodeKeyState("1 2 3 little pigs").alias, "3 little pigs");
  EXPECT_EQ(Encode(DecodeKeyState("1 2  a")), "1 2  a");
  EXPECT_EQ(Digest({"a", "bc"}), "ungWv48Bz-pBQUDeXa4iIw");
}

}  // namespace
}  // namespace tally
