#include "transfer/row_sums.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/key.h"
#include "transfer/sha256.h"

namespace tally::transfer {

absl::Status RowSums::Add(const Row& row) {
  TALLY_ASSIGN_OR_RETURN(const std::string_view key, NormalizeKey(settings_, row.key, scratch_));
  Row kept = {.key = Keep(key), .count = row.count};
  if (!row.title.empty()) {
    // Titles come from pages and spreadsheet cells, where a line break is only white space.
    scratch_ = row.title;
    std::ranges::replace_if(scratch_, [](char c) { return c >= '\t' && c <= '\r'; }, ' ');
    TALLY_RETURN_IF_ERROR(CheckText("title", scratch_, kMaxTitleBytes));
    kept.title = Keep(scratch_);
  }
  rows_.push_back(kept);
  return absl::OkStatus();
}

void RowSums::Rename(std::size_t index, std::string_view key) { rows_[index].key = Keep(key); }

absl::Status RowSums::Sum() {
  if (!std::ranges::is_sorted(rows_, {}, &Row::key)) std::ranges::stable_sort(rows_, {}, &Row::key);
  std::size_t kept = 0;
  for (const Row& row : rows_) {
    if (kept == 0 || rows_[kept - 1].key != row.key) {
      rows_[kept++] = row;
      continue;
    }
    Row& first = rows_[kept - 1];
    const auto sum = CheckedAdd(first.count, row.count);
    if (!sum) {
      return Error(ErrorCode::kOverflow, "the rows for {} add up to more than 64 bits hold",
                   Quote(row.key));
    }
    first.count = *sum;
    if (!row.title.empty()) first.title = row.title;
  }
  rows_.resize(kept);
  return absl::OkStatus();
}

std::string_view RowSums::Keep(std::string_view text) {
  char* copy = static_cast<char*>(texts_.allocate(text.size(), 1));
  std::ranges::copy(text, copy);
  return {copy, text.size()};
}

std::string DigestOf(std::span<const Row> rows) {
  Sha256 digest;
  fmt::memory_buffer line;
  for (const Row& row : rows) {
    line.clear();
    fmt::format_to(fmt::appender(line), "{}\t{}\t{}\n", row.key, row.count, row.title);
    digest.Add({line.data(), line.size()});
  }
  return digest.Hex();
}

std::vector<std::span<const Row>> Chunks(std::span<const Row> rows) {
  // JSON may double a text, and adds up to a hundred bytes to each row.
  constexpr std::size_t kMaxChunkTextBytes = kMaxBodyBytes / 4;
  std::vector<std::span<const Row>> chunks;
  while (!rows.empty()) {
    std::size_t size = 0;
    std::size_t bytes = 0;
    while (size < std::min(rows.size(), kMaxItems) && bytes < kMaxChunkTextBytes) {
      bytes += rows[size].key.size() + rows[size].title.size();
      ++size;
    }
    chunks.push_back(rows.first(size));
    rows = rows.subspan(size);
  }
  return chunks;
}

}  // namespace tally::transfer
