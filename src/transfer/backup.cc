#include "core/board.h"
#include "core/string_map.h"
#include "transfer/backup_format.h"
#include "transfer/calls.h"
#include "transfer/service.h"

namespace tally::transfer {

absl::Status WriteBackup(Engine& engine, const Caller& caller,
                         const std::function<absl::Status(std::string_view)>& write) {
  TALLY_RETURN_IF_ERROR(RequireAdmin(engine, caller, ""));
  const absl::Time now = engine.environment().now();
  BackupWriter writer(write, now);

  // What no board owns, such as the remains of an unfinished restore, stays behind.
  StringMap<Generation> generations;
  const auto is_owned = [&](const std::string& board, Generation generation) {
    const auto found = generations.find(board);
    return found != generations.end() && found->second == generation;
  };
  const auto on_mark = [&](const StoredMark& stored) -> absl::Status {
    const auto& [name, mark] = stored;
    if (name.kind == MarkKind::kBoard) {
      TALLY_ASSIGN_OR_RETURN(const Board board, DecodeBoard(name.board, mark.value));
      generations[name.board] = board.generation;
    }
    const bool expired = mark.expires_at != 0 && mark.expires_at < absl::ToUnixSeconds(now);
    const bool wanted = !expired && (IsHead(name.kind) || is_owned(name.board, name.generation));
    return wanted ? writer.AddMark(stored) : absl::OkStatus();
  };
  const auto on_counters = [&](const SetName& set, std::span<const Entry> entries) {
    return is_owned(set.board, set.generation) ? writer.AddCounters(set, entries)
                                               : absl::OkStatus();
  };

  absl::Status status = engine.store().Snapshot({on_mark, on_counters});
  if (status.ok()) return writer.Finish();
  writer.Abandon(status);
  return status;
}

}  // namespace tally::transfer
