// What a store remembers of a restore, so that any server can finish it or clear it away.
//
// Data is written under generations that no board has yet. Each board's and token's own mark waits
// in the journal, and leaves it in the commit that publishes it. The journal is marks under a board
// name that has no board: the state in a fixed generation, the waiting marks in the restore's id.
#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <span>
#include <string>

#include "core/request.h"
#include "engine/engine.h"

namespace tally::transfer {

struct RestoreState {
  // The values are stored.
  enum class Phase : char { kStaging = 's', kPublishing = 'p', kDone = 'd', kAbandoned = 'a' };

  Phase phase = Phase::kDone;
  Generation id = 0;
  bool keep_documents = false;
  std::string backup;  // Its checksum.
};

// Gathers writes until Commit(), which applies them all or none.
class RestoreJournal {
 public:
  RestoreJournal(Engine& engine, const Caller& caller) : engine_(engine), caller_(caller) {}

  absl::StatusOr<RestoreState> ReadState();
  absl::StatusOr<std::optional<Mark>> ReadWaiting(Generation id, const MarkName& name);
  // Calls `visit` for each waiting mark, and commits after every few.
  absl::Status Drain(Generation id, const std::function<absl::Status(const StoredMark&)>& visit);

  void SetState(const RestoreState& state);
  void AddWaiting(Generation id, const StoredMark& stored);
  void Discard(Generation id);

  void Put(StoredMark stored);
  void Put(SetName set, std::span<const Entry> entries);
  void RetireGeneration(std::string_view board, Generation generation);

  absl::Status Commit();

 private:
  absl::StatusOr<std::optional<Mark>> ReadMark(MarkName name);

  Engine& engine_;
  Caller caller_;
  Request request_;
  // What the request's operations point to.
  std::deque<StoredMark> marks_;
  std::deque<SetName> sets_;
};

}  // namespace tally::transfer
