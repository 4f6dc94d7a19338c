#include "transfer/restore_journal.h"

#include <re2/re2.h>

#include "core/board.h"

namespace tally::transfer {
namespace {

constexpr const char* kJournalBoard = "tally.restore";
constexpr Generation kStateGeneration = 1;

MarkName JournalName(Generation generation, std::string key) {
  return {MarkKind::kTitle, kJournalBoard, generation, std::move(key)};
}

// The key is the kind, then the name of the board or token.
MarkName WaitingName(Generation id, const MarkName& name) {
  return JournalName(id, static_cast<char>(name.kind) + name.board + name.key);
}

MarkName PublishedName(const MarkName& waiting) {
  const std::string name = waiting.key.substr(1);
  if (static_cast<MarkKind>(waiting.key[0]) == MarkKind::kBoard) return BoardMarkName(name);
  return {.kind = MarkKind::kToken, .key = name};
}

// What is left of a waiting mark that has been dealt with.
constexpr std::string_view kDrained = "-";

}  // namespace

absl::StatusOr<RestoreState> RestoreJournal::ReadState() {
  TALLY_ASSIGN_OR_RETURN(const auto mark, ReadMark(JournalName(kStateGeneration, "state")));
  RestoreState state;
  if (!mark) return state;
  char phase = 0;
  int keep_documents = 0;
  if (!RE2::FullMatch(mark->value, R"(1 ([spda]) (\d+) ([01]) (\w*))", &phase, &state.id,
                      &keep_documents, &state.backup)) {
    return Error(ErrorCode::kInvalid, "a newer release began a restore into this store; use that");
  }
  state.phase = static_cast<RestoreState::Phase>(phase);
  state.keep_documents = keep_documents == 1;
  return state;
}

absl::StatusOr<std::optional<Mark>> RestoreJournal::ReadWaiting(Generation id,
                                                                const MarkName& name) {
  return ReadMark(WaitingName(id, name));
}

absl::Status RestoreJournal::Drain(Generation id,
                                   const std::function<absl::Status(const StoredMark&)>& visit) {
  constexpr std::size_t kMarksPerCommit = 100;
  MarkQuery query = {
      .kind = MarkKind::kTitle, .board = kJournalBoard, .generation = id, .limit = kMarksPerCommit};
  do {
    TALLY_ASSIGN_OR_RETURN(MarkPage page, engine_.store().ScanMarks(query));
    std::size_t bytes = 0;
    for (const auto& [name, mark] : page.marks) {
      if (mark.value == kDrained) continue;
      TALLY_RETURN_IF_ERROR(visit({PublishedName(name), mark}));
      Put({name, {std::string(kDrained)}});
      bytes += mark.value.size();
      if (bytes < kMaxBodyBytes) continue;
      TALLY_RETURN_IF_ERROR(Commit());
      bytes = 0;
    }
    TALLY_RETURN_IF_ERROR(Commit());
    query.cursor = std::move(page.cursor);
  } while (!query.cursor.empty());
  return absl::OkStatus();
}

void RestoreJournal::SetState(const RestoreState& state) {
  Put({JournalName(kStateGeneration, "state"),
       {fmt::format("1 {} {} {:d} {}", static_cast<char>(state.phase), state.id,
                    state.keep_documents, state.backup)}});
}

void RestoreJournal::AddWaiting(Generation id, const StoredMark& stored) {
  Put({WaitingName(id, stored.name), stored.mark});
}

void RestoreJournal::Discard(Generation id) { RetireGeneration(kJournalBoard, id); }

void RestoreJournal::Put(StoredMark stored) {
  const StoredMark& kept = marks_.emplace_back(std::move(stored));
  request_.operations.push_back({kept.name.board, PutMark{&kept.name, &kept.mark}});
}

void RestoreJournal::Put(SetName set, std::span<const Entry> entries) {
  const SetName& kept = sets_.emplace_back(std::move(set));
  for (const Entry& entry : entries) {
    request_.operations.push_back(
        {kept.board, PutCounter{&kept, request_.Keep(entry.key), entry.count}});
  }
}

void RestoreJournal::RetireGeneration(std::string_view board, Generation generation) {
  request_.operations.push_back({request_.Keep(board), Retire{generation}});
}

absl::Status RestoreJournal::Commit() {
  if (request_.operations.empty()) return absl::OkStatus();
  request_.caller = caller_;
  request_.atomic = true;
  engine_.Run(request_);
  absl::Status status = request_.results[0].status;
  request_.Clear();
  marks_.clear();
  sets_.clear();
  return status;
}

absl::StatusOr<std::optional<Mark>> RestoreJournal::ReadMark(MarkName name) {
  MarkRead read = {std::move(name)};
  TALLY_RETURN_IF_ERROR(engine_.store().Read({.marks = {&read, 1}}));
  return std::move(read.mark);
}

}  // namespace tally::transfer
