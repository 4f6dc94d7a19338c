#include "core/board.h"

#include <algorithm>
#include <array>
#include <exception>
#include <utility>

#include "core/json.h"

namespace tally {
namespace {

constexpr auto kFeatureNames = std::to_array<std::pair<std::string_view, bool Features::*>>({
    {"gifts", &Features::gifts},
    {"key_marks", &Features::key_marks},
    {"titles", &Features::titles},
    {"periods", &Features::periods},
    {"lowered", &Features::lowered},
});

// In the order of Job::Kind.
constexpr auto kJobNames =
    std::to_array<std::string_view>({"merge", "delete", "withdraw", "forget"});

// Both throw if a field is missing or of another type.
Job JobFrom(const json::value& record) {
  const std::string_view name = record.at("kind").as_string();
  const auto kind =
      static_cast<std::size_t>(std::ranges::find(kJobNames, name) - kJobNames.begin());
  if (kind == kJobNames.size()) throw std::invalid_argument("a job of an unknown kind");
  return {.id = record.at("id").to_number<std::uint64_t>(),
          .kind = static_cast<Job::Kind>(kind),
          .key = std::string(record.at("key").as_string()),
          .subject = std::string(record.at("subject").as_string())};
}

absl::Status ReadBoardRecord(Board& board) {
  TALLY_ASSIGN_OR_RETURN(const json::object record, json::ParseObject(board.record));
  board.generation = record.at("generation").to_number<Generation>();
  for (const auto& [name, feature] : kFeatureNames) board.features.*feature = record.contains(name);
  for (const json::value& job : record.at("jobs").as_array()) board.jobs.push_back(JobFrom(job));
  TALLY_ASSIGN_OR_RETURN(board.settings, PatchSettings({}, json::Serialize(record.at("settings"))));
  return absl::OkStatus();
}

}  // namespace

std::string EncodeBoard(const Board& board) {
  json::array jobs;
  for (const Job& job : board.jobs) {
    jobs.push_back(json::object{{"id", job.id},
                                {"kind", kJobNames.at(static_cast<std::size_t>(job.kind))},
                                {"key", job.key},
                                {"subject", job.subject}});
  }
  json::object record;
  record["generation"] = board.generation;
  for (const auto& [name, feature] : kFeatureNames) {
    if (board.features.*feature) record[name] = true;
  }
  record["jobs"] = std::move(jobs);
  record["settings"] = *json::ParseObject(SettingsToJson(board.settings));
  return json::Serialize(record);
}

absl::StatusOr<Board> DecodeBoard(std::string_view name, std::string_view value) {
  Board board{.name = std::string(name), .record = std::string(value)};
  std::string cause;
  try {
    const absl::Status status = ReadBoardRecord(board);
    if (status.ok()) return board;
    cause = MessageOf(status);
  } catch (const std::exception& error) {
    cause = error.what();
  }
  return Error(ErrorCode::kUnavailable,
               "the record of board {} is damaged, or from a newer Tally: {}", name, cause);
}

MarkName BoardMarkName(std::string_view board) {
  return {.kind = MarkKind::kBoard, .board = std::string(board)};
}

SetName SetOf(const Board& board, std::string_view period) {
  SetName set{.board = board.name, .generation = board.generation, .period = std::string(period)};
  if (period.empty() && board.settings.placement != Placement()) {
    set.placement = std::make_shared<const Placement>(board.settings.placement);
  }
  return set;
}

Generation MakeGeneration(std::uint64_t random) { return std::max<Generation>(random >> 1U, 1); }

}  // namespace tally
