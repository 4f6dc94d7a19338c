#include "store/embedded/retirements.h"

#include <array>
#include <string>
#include <utility>
#include <vector>

#include "store/embedded/keys.h"

namespace tally::embedded {
namespace {

struct RowKind {
  Family family;
  char kind;
};

constexpr auto kKindsOfALife = std::to_array<RowKind>({
    {Family::kMarks, static_cast<char>(MarkKind::kKey)},
    {Family::kMarks, static_cast<char>(MarkKind::kTitle)},
    {Family::kMarks, static_cast<char>(MarkKind::kId)},
    {Family::kMarks, static_cast<char>(MarkKind::kGift)},
    {Family::kSets, kHeaderRow},
    {Family::kSets, kPageRow},
});

// Each deleted range slows every read until it is flushed, so a short one is deleted row by row.
constexpr std::size_t kShortRangeRows = 256;
constexpr std::size_t kLivesPerWrite = 32;

// Tells whether the range was long.
absl::StatusOr<bool> StageRangeDeletion(const Database& database, Family family,
                                        std::string_view prefix, Writes& writes) {
  Cursor rows(database, family, prefix);
  bool more = rows.First();
  for (std::size_t deleted = 0; more && deleted < kShortRangeRows; ++deleted, more = rows.Next()) {
    writes.Delete(family, rows.key());
  }
  TALLY_RETURN_IF_ERROR(rows.status());
  if (more) writes.DeleteAll(family, prefix);
  return more;
}

}  // namespace

absl::StatusOr<StringSet> ReadRetirements(const Database& database, const Moment& moment) {
  StringSet lives;
  Cursor rows(database, Family::kSets, RowKey(kRetirementRow), moment);
  for (bool more = rows.First(); more; more = rows.Next()) lives.emplace(rows.key().substr(1));
  TALLY_RETURN_IF_ERROR(rows.status());
  return lives;
}

absl::Status SweepRetirements(Database& database, const std::stop_token& stop) {
  TALLY_ASSIGN_OR_RETURN(const StringSet lives, ReadRetirements(database, nullptr));
  for (auto life = lives.begin(); life != lives.end() && !stop.stop_requested();) {
    Writes writes(database);
    std::vector<std::pair<Family, std::string>> long_ranges;
    for (std::size_t taken = 0; taken < kLivesPerWrite && life != lives.end(); ++taken, ++life) {
      for (const auto& [family, kind] : kKindsOfALife) {
        const std::string prefix = RowKey(kind, *life);
        TALLY_ASSIGN_OR_RETURN(const bool is_long,
                               StageRangeDeletion(database, family, prefix, writes));
        if (is_long) long_ranges.emplace_back(family, prefix);
      }
      writes.Delete(Family::kSets, RowKey(kRetirementRow, *life));
    }
    TALLY_RETURN_IF_ERROR(database.Write(writes).cause);
    for (const auto& [family, prefix] : long_ranges) {
      TALLY_RETURN_IF_ERROR(database.Reclaim(family, prefix));
    }
  }
  return absl::OkStatus();
}

}  // namespace tally::embedded
