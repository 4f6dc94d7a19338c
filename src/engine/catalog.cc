#include "engine/catalog.h"

#include <vector>

namespace tally {
namespace {

// Anyone can ask for names that do not exist.
constexpr std::size_t kMaxAbsentNotes = 20'000;

template <typename T>
std::shared_ptr<const T> Shared(absl::StatusOr<T> decoded, absl::Status& damage) {
  damage = decoded.status();
  return decoded.ok() ? std::make_shared<const T>(*std::move(decoded)) : nullptr;
}

}  // namespace

const Catalog::Entry* Catalog::Fresh(const StringMap<Entry>& entries, std::string_view name,
                                     absl::Time now, bool recheck_absent) const {
  const auto found = entries.find(name);
  if (found == entries.end()) return nullptr;
  const Entry& entry = found->second;
  if (!traits_.shared) return &entry;
  // The clock may have been set back.
  const bool stale = absl::AbsDuration(now - entry.ticket.time) > traits_.catalog_age;
  return stale || (recheck_absent && entry.absent()) ? nullptr : &entry;
}

Catalog::Entry Catalog::Note(const MarkName& name, const std::optional<Mark>& mark, Ticket ticket) {
  if (!mark && ++absent_notes_ > kMaxAbsentNotes) {
    const auto is_absent = [](const auto& pair) { return pair.second.absent(); };
    absl::erase_if(boards_, is_absent);
    absl::erase_if(tokens_, is_absent);
    absent_notes_ = 0;
    forgot_at_ = tickets_;
  }
  const bool is_board = name.kind == MarkKind::kBoard;
  StringMap<Entry>& entries = is_board ? boards_ : tokens_;
  const std::string& key = is_board ? name.board : name.key;
  const auto old = entries.find(key);
  const bool found = old != entries.end();

  Entry entry{.ticket = ticket};
  if (mark && !is_board) {
    entry.token = Shared(DecodeToken(key, mark->value), entry.damage);
  } else if (mark && found && old->second.board && old->second.board->record == mark->value) {
    entry.board = old->second.board;
  } else if (mark) {
    entry.board = Shared(DecodeBoard(key, mark->value), entry.damage);
  }
  // A dropped entry may have recorded a deletion that came after this read.
  if (ticket.number > (found ? old->second.ticket.number : forgot_at_)) entries[key] = entry;
  return entry;
}

absl::Status Catalog::Resolve(Known& known, bool recheck_absent) {
  const auto give_board = [&](std::string_view name, BoardPtr& board, const Entry& entry) {
    board = entry.board;
    if (!entry.damage.ok()) known.damaged_boards.emplace(name, entry.damage);
  };
  std::vector<MarkRead> reads;
  Ticket ticket{.time = environment_.now()};
  {
    const std::lock_guard lock(mutex_);
    ticket.number = ++tickets_;
    for (auto& [name, board] : known.boards) {
      if (const Entry* entry = Fresh(boards_, name, ticket.time, recheck_absent)) {
        give_board(name, board, *entry);
      } else {
        reads.push_back({.name = BoardMarkName(name)});
      }
    }
  }
  if (reads.empty()) return absl::OkStatus();
  TALLY_RETURN_IF_ERROR(store_.Read({.marks = reads}));

  const std::lock_guard lock(mutex_);
  for (const MarkRead& read : reads) {
    const std::string& name = read.name.board;
    give_board(name, known.boards.at(name), Note(read.name, read.mark, ticket));
  }
  return absl::OkStatus();
}

absl::StatusOr<TokenPtr> Catalog::ResolveToken(std::string_view name) {
  const Ticket ticket = TakeTicket();
  std::unique_lock lock(mutex_);
  if (const Entry* entry = Fresh(tokens_, name, ticket.time, /*recheck_absent=*/false)) {
    return entry->token;
  }
  lock.unlock();
  MarkRead read{.name = TokenMarkName(name)};
  TALLY_RETURN_IF_ERROR(store_.Read({.marks = {&read, 1}}));
  lock.lock();
  return Note(read.name, read.mark, ticket).token;
}

absl::StatusOr<BoardPtr> Catalog::Resolve(std::string_view board) {
  Known known{.boards = {{board, nullptr}}};
  TALLY_RETURN_IF_ERROR(Resolve(known, /*recheck_absent=*/false));
  return known.boards.at(board);
}

bool Catalog::Has(MarkKind kind, std::string_view name) const {
  const std::lock_guard lock(mutex_);
  const StringMap<Entry>& entries = kind == MarkKind::kBoard ? boards_ : tokens_;
  const auto found = entries.find(name);
  return found != entries.end() && !found->second.absent();
}

Catalog::Ticket Catalog::TakeTicket() {
  const std::lock_guard lock(mutex_);
  return {++tickets_, environment_.now()};
}

absl::StatusOr<bool> Catalog::Learn(std::span<const MarkRead> reads, Ticket ticket,
                                    KnownBoards& boards) {
  bool learned = false;
  for (const MarkRead& read : reads) {
    if (read.name.kind != MarkKind::kBoard) continue;
    const std::lock_guard lock(mutex_);
    const Entry entry = Note(read.name, read.mark, ticket);
    TALLY_RETURN_IF_ERROR(entry.damage);
    const BoardPtr& actual = entry.board;
    BoardPtr& assumed = boards.at(read.name.board);
    if (actual && assumed ? actual->record == assumed->record : actual == assumed) continue;
    assumed = actual;
    learned = true;
  }
  return learned;
}

void Catalog::OnCommit(const Batch& batch) {
  for (const MarkChange& change : batch.marks) {
    if (change.name.kind != MarkKind::kBoard && change.name.kind != MarkKind::kToken) continue;
    const std::lock_guard lock(mutex_);
    Note(change.name, change.mark, {++tickets_, environment_.now()});
  }
}

void Catalog::Expire(std::string_view board) {
  const std::lock_guard lock(mutex_);
  if (board.empty()) {
    for (auto& [name, entry] : tokens_) entry.ticket = {++tickets_, absl::InfinitePast()};
  } else if (const auto found = boards_.find(board); found != boards_.end()) {
    found->second.ticket = {++tickets_, absl::InfinitePast()};
  }
}

}  // namespace tally
