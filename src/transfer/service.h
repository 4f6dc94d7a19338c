// The server's side of import, backup and restore. Each call checks the caller's rights, blocks on
// the engine, and so is not for an event loop's thread. No call leaves state in this process: the
// steps of one transfer may reach different servers of a shared store.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

#include "core/error.h"
#include "core/request.h"
#include "engine/engine.h"

namespace tally::transfer {

// One board's settings may be larger than any other request.
inline constexpr std::size_t kMaxRestoreBodyBytes = 4 * kMaxBodyBytes;

// Applies one chunk of an import in one commit, and gives the reply's JSON.
//   {rows: [[key, count, title?], ...], add = false, id?, source?} -> {applied}
// `applied` is false if the board has seen `id`. If it has seen `source` but not `id`, the call
// fails with kIdConflict.
absl::StatusOr<std::string> ImportChunk(Engine& engine, const Caller& caller,
                                        std::string_view board, std::string_view json);

// Hands a whole backup to `write`, which may block; its failure ends the backup. A refusal comes
// before the first write.
absl::Status WriteBackup(Engine& engine, const Caller& caller,
                         const std::function<absl::Status(std::string_view)>& write);

// One step of a restore, each safe to send again. Gives the reply's JSON.
//   {step: "begin", backup: CHECKSUM, keep_documents = false} -> {id, staged}
//   {step: "stage", id, records: [LINE, ...]} -> {}
//   {step: "finish", id} -> {}
// `staged` says that an earlier attempt lacks only its finish.
absl::StatusOr<std::string> RestoreStep(Engine& engine, const Caller& caller,
                                        std::string_view json);

}  // namespace tally::transfer
