// Boards' settings and named tokens, as last read. An entry is read again when it is used after
// StoreTraits::catalog_age, never on a timer. Safe from any thread.
#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <string_view>

#include "core/environment.h"
#include "core/token.h"
#include "core/workspace.h"
#include "store/store.h"

namespace tally {

using TokenPtr = std::shared_ptr<const Token>;

// The boards of a group of requests. The asker adds the names, and the catalog the values.
struct Known {
  KnownBoards boards;
  StringMap<absl::Status> damaged_boards;
};

class Catalog {
 public:
  Catalog(Store& store, const Environment& environment)
      : store_(store), traits_(store.traits()), environment_(environment) {}

  // Reads what is stale in one look-up. With `recheck_absent`, that includes what did not exist.
  absl::Status Resolve(Known& known, bool recheck_absent);
  // Both give null if it does not exist.
  absl::StatusOr<BoardPtr> Resolve(std::string_view board);
  absl::StatusOr<TokenPtr> ResolveToken(std::string_view name);

  // Whether this kBoard or kToken name has been found to exist.
  [[nodiscard]] bool Has(MarkKind kind, std::string_view name) const;

  // Taken before a read, so that what it finds never replaces something newer.
  struct Ticket {
    std::uint64_t number = 0;
    absl::Time time;
  };
  Ticket TakeTicket();
  // Notes the boards among marks just read. Corrects `boards`, and gives whether it had to.
  absl::StatusOr<bool> Learn(std::span<const MarkRead> reads, Ticket ticket, KnownBoards& boards);
  void OnCommit(const Batch& batch);
  // Makes the next use read it again. The empty name stands for all tokens.
  void Expire(std::string_view board);

 private:
  struct Entry {
    BoardPtr board;
    TokenPtr token;
    absl::Status damage;
    Ticket ticket;

    [[nodiscard]] bool absent() const { return !board && !token && damage.ok(); }
  };

  // These need the mutex.
  [[nodiscard]] const Entry* Fresh(const StringMap<Entry>& entries, std::string_view name,
                                   absl::Time now, bool recheck_absent) const;
  Entry Note(const MarkName& name, const std::optional<Mark>& mark, Ticket ticket);

  Store& store_;
  const StoreTraits traits_;
  const Environment& environment_;

  mutable std::mutex mutex_;
  StringMap<Entry> boards_;
  StringMap<Entry> tokens_;
  std::uint64_t tickets_ = 0;
  std::size_t absent_notes_ = 0;
  std::uint64_t forgot_at_ = 0;  // The last ticket when absent entries were dropped.
};

}  // namespace tally
