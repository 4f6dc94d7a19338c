// All the rows of an import, checked and summed before any of them is applied.
#pragma once

#include <memory_resource>
#include <span>
#include <string>
#include <vector>

#include "core/settings.h"
#include "transfer/rows.h"

namespace tally::transfer {

class RowSums {
 public:
  explicit RowSums(Settings settings) : settings_(std::move(settings)) {}

  // Refuses a key or title that the board would refuse.
  absl::Status Add(const Row& row);
  // Gives a row another key: that of which its own is an alias.
  void Rename(std::size_t index, std::string_view key);
  // Leaves one row for each key, in order of key, with the last title given for it.
  absl::Status Sum();

  [[nodiscard]] std::span<const Row> rows() const { return rows_; }

 private:
  std::string_view Keep(std::string_view text);

  Settings settings_;
  std::pmr::monotonic_buffer_resource texts_;
  std::vector<Row> rows_;
  std::string scratch_;
};

// Summed rows have the same digest however their file ordered or spelled them.
std::string DigestOf(std::span<const Row> rows);

// Cuts rows into runs that each fit one request.
std::vector<std::span<const Row>> Chunks(std::span<const Row> rows);

}  // namespace tally::transfer
