#include "store/embedded/stored_set.h"

#include <algorithm>
#include <array>

#include "store/embedded/keys.h"
#include "store/ranked/bucket.h"

namespace tally::embedded {
namespace {

// Only a calendar set is ever read or changed one page at a time.
constexpr std::size_t kCalendarPageBytes = 1024;
constexpr std::size_t kAllTimePageBytes = 16384;

}  // namespace

absl::StatusOr<Summary> ReadHeader(const Database& database, std::string_view set_key) {
  TALLY_ASSIGN_OR_RETURN(const auto header,
                         database.Get(Family::kSets, RowKey(kHeaderRow, set_key)));
  if (!header) return Summary{};
  Decoder fields(*header);
  const Summary summary = {.total = fields.SignedCount(), .size = fields.SignedCount()};
  if (!fields.ok() || summary.size <= 0) return database.Malformed("a bad header");
  return summary;
}

void StageHeader(std::string_view set_key, Summary summary, Writes& writes) {
  if (summary.size == 0) return writes.Delete(Family::kSets, RowKey(kHeaderRow, set_key));
  Encoder header;
  header.PutCount(summary.total);
  header.PutCount(summary.size);
  writes.Put(Family::kSets, RowKey(kHeaderRow, set_key), header.bytes());
}

absl::Status ListSets(const Database& database, const Moment& moment, std::string_view prefix,
                      absl::FunctionRef<absl::Status(std::string_view set_key)> visit) {
  Cursor headers(database, Family::kSets, RowKey(kHeaderRow, prefix), moment);
  for (bool more = headers.First(); more; more = headers.Next()) {
    TALLY_RETURN_IF_ERROR(visit(headers.key().substr(1)));
  }
  return headers.status();
}

PageWriter::PageWriter(std::string_view set_key, Sink sink)
    : set_key_(set_key),
      sink_(sink),
      page_bytes_(PeriodIn(set_key).empty() ? kAllTimePageBytes : kCalendarPageBytes) {}

void PageWriter::Add(std::string_view key, Count count) {
  const std::size_t shared = page_.bytes().empty() ? 0 : ranked::SharedBytes(last_key_, key);
  page_.PutNumber(shared);
  page_.PutBytes(key.substr(shared));
  page_.PutCount(count);
  last_key_ = key;
  // A page spells out two whole keys, which should not make up most of it.
  if (page_.bytes().size() >= page_bytes_ + 4 * key.size()) Finish();
}

void PageWriter::Finish() {
  if (page_.bytes().empty()) return;
  sink_(RowKey(kPageRow, set_key_, last_key_), page_.bytes());
  page_.Clear();
}

StoredSet::StoredSet(const Database& database, std::string_view set_key, const Moment& moment)
    : database_(database),
      set_key_(set_key),
      pages_(database, Family::kSets, RowKey(kPageRow, set_key), moment) {}

absl::Status StoredSet::Scan(std::string_view from, CounterVisitor visit) {
  std::string floor(from);
  for (bool more = Seek(from); more; more = pages_.Next()) {
    TALLY_ASSIGN_OR_RETURN(const bool go_on, VisitPage(floor, visit));
    if (!go_on) break;
    floor = KeyAfter(page_name());
  }
  return pages_.status();
}

absl::Status StoredSet::Read(CounterRead& read) {
  return Scan(read.key, [&](std::string_view key, Count count) {
    read.exists = key == read.key;
    read.count = read.exists ? count : 0;
    return false;
  });
}

absl::Status StoredSet::StageChanges(std::span<const CounterWrite> changes, Writes& writes) {
  const auto put = [&](std::string_view key, std::string_view page) {
    writes.Put(Family::kSets, key, page);
  };
  PageWriter pages(set_key_, put);
  const auto add_changes = [&](auto comes_first) {
    for (; !changes.empty() && comes_first(changes.front().key); changes = changes.subspan(1)) {
      if (changes.front().count) pages.Add(changes.front().key, *changes.front().count);
    }
  };
  while (!changes.empty() && Seek(changes.front().key)) {
    writes.Delete(Family::kSets, pages_.key());
    const auto merge = [&](std::string_view key, Count count) {
      add_changes([&](std::string_view changed) { return changed < key; });
      if (changes.empty() || changes.front().key != key) pages.Add(key, count);
      return true;
    };
    TALLY_RETURN_IF_ERROR(VisitPage("", merge).status());
    add_changes([&](std::string_view changed) { return changed <= page_name(); });
    pages.Finish();
  }
  add_changes([](std::string_view) { return true; });
  pages.Finish();
  return pages_.status();
}

absl::Status StoredSet::StageDeletion(std::string_view from,
                                      std::optional<std::string_view> through, Writes& writes) {
  for (bool more = Seek(from); more && (!through || page_name() <= *through);
       more = pages_.Next()) {
    writes.Delete(Family::kSets, pages_.key());
  }
  return pages_.status();
}

bool StoredSet::Seek(std::string_view key) { return pages_.Seek(RowKey(kPageRow, set_key_, key)); }

std::string_view StoredSet::page_name() const { return pages_.key().substr(1 + set_key_.size()); }

absl::StatusOr<bool> StoredSet::VisitPage(std::string_view from, CounterVisitor visit) const {
  std::array<char, kMaxKeyBytes> bytes;
  std::string_view key;
  bool reached = false;
  for (Decoder fields(pages_.value()); !fields.done();) {
    const std::uint64_t shared = fields.Number();
    const std::string_view rest = fields.Bytes();
    const Count count = fields.SignedCount();
    if (!fields.ok() || shared > key.size() || shared + rest.size() > bytes.size()) {
      return database_.Malformed("a bad page");
    }
    key = {bytes.data(), std::ranges::copy(rest, bytes.data() + shared).out};
    reached = reached || key >= from;
    if (reached && !visit(key, count)) return false;
  }
  return true;
}

}  // namespace tally::embedded
