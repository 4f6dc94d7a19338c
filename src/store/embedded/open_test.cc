// What start-up accepts and what it refuses.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <string>

#include "store/contract/reads.h"
#include "store/embedded_testing/simulated_disk.h"
#include "store/embedded_testing/test_directory.h"

namespace tally::embedded {
namespace {

namespace fs = std::filesystem;
using contract::Must;
using testing::HasSubstr;

class Opening : public testing::Test {
 protected:
  static constexpr Count kCommits = 5;

  std::string Refusal() {
    const auto store = directory_.Open();
    return store.ok() ? "it opened" : std::string(MessageOf(store.status()));
  }

  Count Total() {
    const auto store = Must(directory_.Open());
    return store ? contract::ReadSummary(*store, likes_).total : -1;
  }

  // Gives the files as a crash would leave them. Each commit ends at one of `commit_ends_`.
  DiskImage CommitSome() {
    const auto store = directory_.Open().value();
    for (Count i = 0; i < kCommits; ++i) {
      Must(contract::Commit(*store, {.counters = {{likes_, fmt::format("key-{}", i), 1}}}));
      const DiskImage image = ReadImage(directory_.database());
      commit_ends_.push_back(image.at(Named(image, ".log")).find_last_not_of('\0') + 1);
    }
    return ReadImage(directory_.database());
  }

  static std::string Named(const DiskImage& image, std::string_view part) {
    for (const auto& [name, bytes] : image) {
      if (name.find(part) != std::string::npos) return name;
    }
    return "no such file";
  }

  const SetName likes_ = {.board = "likes", .generation = 1};
  TestDirectory directory_;
  std::vector<std::size_t> commit_ends_;
};

TEST_F(Opening, CreatesADirectoryThatOnlyItsOwnerReads) {
  EXPECT_EQ(Total(), 0);
  EXPECT_EQ(fs::status(directory_.path()).permissions(), fs::perms::owner_all);
}

TEST_F(Opening, RefusesASecondServerUntilTheFirstHasGone) {
  auto first = Must(directory_.Open());
  EXPECT_THAT(Refusal(), HasSubstr("in use by another Tally server"));
  first.reset();
  EXPECT_EQ(Total(), 0);
}

TEST_F(Opening, RefusesANewerFormatUntouched) {
  CommitSome();
  std::ofstream(directory_.path() / "tally-format") << "2\nmore\n";
  const DiskImage before = ReadImage(directory_.database());
  EXPECT_THAT(Refusal(), HasSubstr("format version 2, which is newer"));
  EXPECT_TRUE(ReadImage(directory_.database()) == before);
}

TEST_F(Opening, RefusesADirectoryOfOtherFilesUntouched) {
  const DiskImage files = {{"thesis.tex", "years of work"}};
  WriteImage(files, directory_.path());
  EXPECT_THAT(Refusal(), HasSubstr("is not a Tally store: it holds thesis.tex"));
  EXPECT_EQ(ReadImage(directory_.path()), files);
}

TEST_F(Opening, RefusesAFile) {
  std::ofstream(directory_.path()) << "text";
  EXPECT_THAT(Refusal(), HasSubstr("Not a directory"));
}

TEST_F(Opening, TakesAFreshVolumeAsEmpty) {
  fs::create_directories(directory_.path() / "lost+found");
  EXPECT_EQ(Total(), 0);
}

TEST_F(Opening, FinishesACreationThatACrashCutShort) {
  WriteImage({{"tally-format.new", ""}}, directory_.path());
  WriteImage({{"CURRENT", "MANIFEST-0"}}, directory_.database());
  EXPECT_EQ(Total(), 0);
}

TEST_F(Opening, DoesNotStartAfreshWhenFilesHaveGoneMissing) {
  DiskImage image = CommitSome();
  image.erase(Named(image, ".log"));
  WriteImage(image, directory_.database());
  EXPECT_THAT(Refusal(), HasSubstr("has lost its *.log files"));
  fs::remove_all(directory_.database());
  EXPECT_THAT(Refusal(), HasSubstr(directory_.database().string()));
}

TEST_F(Opening, CutsATornTail) {
  const DiskImage image = CommitSome();
  const std::string log = image.at(Named(image, ".log")).substr(0, commit_ends_.back());
  const std::string cut = log.substr(0, log.size() - 3);
  for (const auto& [bytes, commits] :
       {std::pair(cut, kCommits - 1), std::pair(cut + std::string(5000, '\0'), kCommits - 1),
        std::pair(log + "some garbage", kCommits)}) {
    DiskImage torn = image;
    torn[Named(image, ".log")] = bytes;
    WriteImage(torn, directory_.database());
    EXPECT_EQ(Total(), commits);
  }
}

TEST_F(Opening, NamesALogWithAnyByteDamagedBeforeItsTail) {
  DiskImage image = CommitSome();
  const std::string log = Named(image, ".log");
  image[log].resize(commit_ends_.back() + 100);
  for (std::size_t at = 0; at < commit_ends_[kCommits - 2]; ++at) {
    DiskImage damaged = image;
    damaged[log][at] ^= 0x40;
    WriteImage(damaged, directory_.database());
    ASSERT_THAT(Refusal(), HasSubstr(log + " is damaged")) << "byte " << at;
    ASSERT_TRUE(ReadImage(directory_.database()) == damaged);
  }
}

TEST_F(Opening, NamesALogWhoseLastCommitIsDamagedAfterACleanStop) {
  CommitSome();
  DiskImage image = ReadImage(directory_.database());
  image[Named(image, ".log")][commit_ends_.back() - 1] ^= 1;
  WriteImage(image, directory_.database());
  EXPECT_THAT(Refusal(), HasSubstr(Named(image, ".log") + " is damaged"));
}

TEST_F(Opening, NamesADamagedTableOrManifest) {
  CommitSome();
  const MarkName gift = contract::MarkOf(MarkKind::kGift, likes_, "key", "user");
  Must(contract::Commit(*directory_.Open().value(), {.marks = {{gift, Mark{"a like"}}}}));
  EXPECT_EQ(Total(), kCommits);
  const DiskImage image = ReadImage(directory_.database());
  const auto marks = std::ranges::find_if(image, [](const auto& file) {
    return file.first.ends_with(".sst") && file.second.find("a like") != std::string::npos;
  });
  ASSERT_NE(marks, image.end());
  for (const std::string& name : {Named(image, ".sst"), marks->first, Named(image, "MANIFEST")}) {
    DiskImage damaged = image;
    damaged.at(name).at(20) ^= 1;
    WriteImage(damaged, directory_.database());
    EXPECT_THAT(Refusal(), HasSubstr(name));
  }
}

}  // namespace
}  // namespace tally::embedded
