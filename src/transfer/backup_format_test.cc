#include "transfer/backup_format.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "fetch/json_fields.h"

namespace tally::transfer {
namespace {

std::string BackupOf(std::span<const Entry> entries, std::span<const StoredMark> marks) {
  std::string file;
  BackupWriter writer(
      [&](std::string_view bytes) {
        file += bytes;
        return absl::OkStatus();
      },
      absl::UnixEpoch());
  EXPECT_TRUE(writer.AddCounters({"likes", 7, "d2026-10-24"}, entries).ok());
  for (const StoredMark& mark : marks) EXPECT_TRUE(writer.AddMark(mark).ok());
  EXPECT_TRUE(writer.Finish().ok());
  return file;
}

absl::StatusOr<std::vector<BackupRecord>> RecordsOf(std::string_view file) {
  std::vector<BackupRecord> records;
  BackupVerifier verifier;
  TALLY_RETURN_IF_ERROR(verifier.Feed(file, [&](std::string_view line) {
    TALLY_ASSIGN_OR_RETURN(records.emplace_back(), ParseRecord(ParseOrNull(line)));
    return absl::OkStatus();
  }));
  TALLY_RETURN_IF_ERROR(verifier.Finish().status());
  return records;
}

StoredMark Gift() {
  return {{MarkKind::kGift, "likes", 0, "/\"猫\"", "subject"}, {std::string("\0\xff\n", 3), 99}};
}

TEST(BackupFormat, GivesBackWhatWasWrittenInRecordsOfBoundedSize) {
  std::vector<Entry> entries(2500);
  for (Count i = 0; i < std::ssize(entries); ++i) {
    entries[i] = {std::string(i < 1200 ? 1 : 900, '"') + std::to_string(i), INT64_MAX - i};
  }
  const std::vector<StoredMark> marks = {Gift()};
  const auto records = RecordsOf(BackupOf(entries, marks));
  ASSERT_TRUE(records.ok()) << records.status();

  std::vector<Entry> read;
  for (const BackupRecord& record : *records) {
    EXPECT_LE(record.counters.size(), kMaxItems);
    read.insert(read.end(), record.counters.begin(), record.counters.end());
  }
  EXPECT_TRUE(read == entries);
  EXPECT_EQ(records->front().period, "d2026-10-24");
  EXPECT_EQ(records->back().marks.at(0).name, marks[0].name);
  EXPECT_EQ(records->back().marks.at(0).mark, marks[0].mark);
}

TEST(BackupFormat, RefusesEveryCutAndEveryChangedByte) {
  const std::string file = BackupOf(std::vector<Entry>{{"/a", 12}}, std::vector{Gift()});
  for (std::size_t i = 0; i < file.size(); ++i) {
    EXPECT_FALSE(RecordsOf(file.substr(0, i)).ok()) << "cut at " << i;
    std::string changed = file;
    changed[i] ^= 1;
    EXPECT_FALSE(RecordsOf(changed).ok()) << "changed at " << i;
  }
  EXPECT_FALSE(RecordsOf(file + file).ok());
}

TEST(BackupFormat, RefusesANewerVersion) {
  EXPECT_THAT(std::string(MessageOf(RecordsOf("{\"tally_backup\":2}\n").status())),
              ::testing::HasSubstr("use a newer Tally"));
}

}  // namespace
}  // namespace tally::transfer
