#include "store/simulated/simulated_store.h"

#include <algorithm>

#include "store/simulated/copied_ranking.h"

namespace tally {
namespace {

using Counts = std::map<std::string, Count, std::less<>>;

Counts& CountsOf(SimulatedDatabase& database, const SetName& set) {
  return database.sets[{set.board, set.generation, set.period}];
}

std::optional<Mark> MarkIn(const SimulatedDatabase& database, const MarkName& name) {
  const auto found = database.marks.find(name);
  return found == database.marks.end() ? std::nullopt : std::optional(found->second);
}

void Answer(SimulatedDatabase& database, const Lookup& lookup) {
  for (CounterRead& read : lookup.counters) {
    const Counts& counts = CountsOf(database, lookup.sets[read.set]);
    const auto found = counts.find(read.key);
    read.exists = found != counts.end();
    read.count = read.exists ? found->second : 0;
  }
  for (SummaryRead& read : lookup.summaries) {
    const Counts& counts = CountsOf(database, lookup.sets[read.set]);
    std::uint64_t total = 0;
    for (const auto& [key, count] : counts) total += static_cast<std::uint64_t>(count);
    read.summary = {static_cast<Count>(total), std::ssize(counts)};
  }
  for (MarkRead& read : lookup.marks) read.mark = MarkIn(database, read.name);
  for (PeriodsRead& read : lookup.periods) {
    for (const auto& [name, counts] : database.sets) {
      const auto& [board, generation, period] = name;
      if (board == read.board && generation == read.generation && !period.empty()) {
        read.periods.push_back(period);
      }
    }
  }
}

// A batch with its preconditions, which may outlive its transaction in the network.
struct Parcel {
  std::vector<Claim> claims;
  std::map<std::string, SimulatedDatabase::Versions> versions_read;
  std::map<MarkName, std::optional<Mark>> marks_read;
  std::vector<SetName> sets;
  std::vector<std::string> keys;
  Batch batch;
  std::optional<Outcome> outcome;

  [[nodiscard]] bool MayApply(SimulatedDatabase& database) const {
    const auto board_stood = [&](const Claim& claim) {
      const auto read = versions_read.find(claim.board);
      const SimulatedDatabase::Versions& now = database.versions[claim.board];
      return read == versions_read.end() ||
             (claim.exclusive ? now.any == read->second.any
                              : now.exclusive == read->second.exclusive);
    };
    return std::ranges::all_of(claims, board_stood) &&
           std::ranges::all_of(batch.marks, [&](const MarkChange& change) {
             return marks_read.at(change.name) == MarkIn(database, change.name);
           });
  }

  void RequireExclusive(const std::string& board) const {
    TALLY_CHECK(std::ranges::find(claims, Claim{board, true}) != claims.end());
  }

  void ApplyCounter(SimulatedDatabase& database, const CounterChange& change,
                    const std::string& key) const {
    const SetName& set = sets[change.set];
    Counts& counts = CountsOf(database, set);
    if (change.kind == CounterChange::Kind::kAdd) {
      const std::optional<Count> sum = CheckedAdd(counts[key], change.after - change.before);
      TALLY_CHECK(sum.has_value());
      counts[key] = *sum;
    } else {
      RequireExclusive(set.board);
      counts[key] = change.after;
    }
    if (change.kind == CounterChange::Kind::kRemove || (!set.period.empty() && counts[key] == 0)) {
      counts.erase(key);
    }
  }

  void Apply(SimulatedDatabase& database) const {
    for (std::size_t i = 0; i < keys.size(); ++i)
      ApplyCounter(database, batch.counters[i], keys[i]);
    for (const auto& [name, mark] : batch.marks) {
      if (name.kind == MarkKind::kBoard) RequireExclusive(name.board);
      database.marks.erase(name);
      if (mark) database.marks.emplace(name, *mark);
    }
    for (const Retirement& retired : batch.retirements) {
      std::erase_if(database.sets, [&](const auto& set) {
        return std::get<0>(set.first) == retired.board &&
               std::get<1>(set.first) == retired.generation;
      });
      std::erase_if(database.marks, [&](const auto& mark) {
        return mark.first.board == retired.board && mark.first.generation == retired.generation;
      });
    }
    for (const Claim& claim : claims) {
      ++database.versions[claim.board].any;
      if (claim.exclusive) ++database.versions[claim.board].exclusive;
      database.changes.push_back({.board = claim.board, .any_key = true});
    }
  }
};

class SimulatedTransaction final : public Transaction {
 public:
  SimulatedTransaction(SimulatedDatabase& database, const SimulatedNetwork& network,
                       std::span<const Claim> claims)
      : database_(database), network_(network) {
    parcel_->claims.assign(claims.begin(), claims.end());
  }

  absl::Status Read(const Lookup& lookup) override {
    TALLY_RETURN_IF_ERROR(network_.before_read());
    const std::lock_guard lock(database_.mutex);
    for (const Claim& claim : parcel_->claims) {
      parcel_->versions_read.try_emplace(claim.board, database_.versions[claim.board]);
    }
    Answer(database_, lookup);
    for (const MarkRead& read : lookup.marks) {
      TALLY_CHECK(parcel_->marks_read.emplace(read.name, read.mark).second);
    }
    return absl::OkStatus();
  }

  CommitResult Commit(const Batch& batch) override {
    parcel_->batch = batch;
    parcel_->sets.assign(batch.sets.begin(), batch.sets.end());
    parcel_->keys.clear();
    for (const CounterChange& change : batch.counters) parcel_->keys.emplace_back(change.key);
    const Outcome outcome = network_.commit([parcel = parcel_, &database = database_] {
      const std::lock_guard lock(database.mutex);
      if (!parcel->outcome) {
        parcel->outcome = parcel->MayApply(database) ? Outcome::kApplied : Outcome::kConflict;
        if (parcel->outcome == Outcome::kApplied) parcel->Apply(database);
      }
      return *parcel->outcome;
    });
    if (outcome == Outcome::kApplied || outcome == Outcome::kConflict) return {outcome};
    return {outcome, Error(ErrorCode::kUnavailable, "the simulated network failed")};
  }

 private:
  SimulatedDatabase& database_;
  const SimulatedNetwork& network_;
  std::shared_ptr<Parcel> parcel_ = std::make_shared<Parcel>();
};

class SimulatedStore final : public Store {
 public:
  SimulatedStore(SimulatedDatabase& database, StoreTraits traits, SimulatedNetwork network)
      : database_(database), traits_(traits), network_(std::move(network)) {}

  [[nodiscard]] StoreTraits traits() const override { return traits_; }

  std::unique_ptr<Transaction> Begin(std::span<const Claim> claims) override {
    return std::make_unique<SimulatedTransaction>(database_, network_, claims);
  }

  absl::Status Read(const Lookup& lookup) override {
    TALLY_RETURN_IF_ERROR(network_.before_read());
    const std::lock_guard lock(database_.mutex);
    Answer(database_, lookup);
    return absl::OkStatus();
  }

  absl::StatusOr<std::unique_ptr<RankingView>> OpenRanking(const SetName& set) override {
    const std::lock_guard lock(database_.mutex);
    std::vector<Entry> entries;
    for (const auto& [key, count] : CountsOf(database_, set)) entries.push_back({key, count});
    return RankCopy(std::move(entries));
  }

  absl::StatusOr<std::vector<Entry>> ScanKeys(const SetName& set, const KeyQuery& query) override {
    const std::lock_guard lock(database_.mutex);
    std::vector<Entry> entries;
    for (const auto& [key, count] : CountsOf(database_, set)) {
      if (key > query.after && key.starts_with(query.prefix) && entries.size() < query.limit) {
        entries.push_back({key, count});
      }
    }
    return entries;
  }

  absl::StatusOr<MarkPage> ScanMarks(const MarkQuery& query) override {
    const std::lock_guard lock(database_.mutex);
    MarkPage page;
    for (const auto& [name, mark] : database_.marks) {
      const std::string place = name.board + '\1' + name.key + '\1' + name.subject;
      const bool in_board = name.kind == MarkKind::kBoard ||
                            (name.board == query.board && name.generation == query.generation);
      if (name.kind != query.kind || !in_board || place <= query.cursor ||
          (!query.key.empty() && name.key != query.key) ||
          (!query.subject.empty() && name.subject != query.subject)) {
        continue;
      }
      page.marks.push_back({name, mark});
      if (page.marks.size() < query.limit) continue;
      page.cursor = place;
      break;
    }
    return page;
  }

  absl::Status Snapshot(const SnapshotSink& sink) override {
    std::unique_lock lock(database_.mutex);
    const auto marks = database_.marks;  // Boards' marks sort first.
    const auto sets = database_.sets;
    lock.unlock();
    for (const auto& [name, mark] : marks) TALLY_RETURN_IF_ERROR(sink.mark({name, mark}));
    for (const auto& [name, counts] : sets) {
      const auto& [board, generation, period] = name;
      for (const auto& [key, count] : counts) {
        const Entry entry{key, count};
        TALLY_RETURN_IF_ERROR(sink.counters({board, generation, period}, {&entry, 1}));
      }
    }
    return absl::OkStatus();
  }

  absl::StatusOr<std::vector<Change>> Changes() override {
    const std::lock_guard lock(database_.mutex);
    const std::ptrdiff_t seen = std::exchange(changes_seen_, std::ssize(database_.changes));
    return std::vector(database_.changes.begin() + seen, database_.changes.end());
  }

  [[nodiscard]] absl::Status Health() const override { return network_.before_read(); }

 private:
  SimulatedDatabase& database_;
  const StoreTraits traits_;
  const SimulatedNetwork network_;
  std::ptrdiff_t changes_seen_ = 0;
};

}  // namespace

std::unique_ptr<Store> OpenSimulatedStore(SimulatedDatabase& database, StoreTraits traits,
                                          SimulatedNetwork network) {
  return std::make_unique<SimulatedStore>(database, traits, std::move(network));
}

}  // namespace tally
