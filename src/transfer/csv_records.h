// The records of a delimited text, by libcsv.
#pragma once

#include <csv.h>

#include <span>
#include <string>
#include <vector>

#include "core/error.h"
#include "transfer/text.h"

namespace tally::transfer {

class CsvRecords {
 public:
  // Reads on from the line after that at which `lines` stands.
  CsvRecords(Lines lines, char separator);
  ~CsvRecords();
  CsvRecords(const CsvRecords&) = delete;
  CsvRecords& operator=(const CsvRecords&) = delete;

  // False at the end.
  absl::StatusOr<bool> Next();

  // Without the empty ones at the end, so an empty row has none.
  [[nodiscard]] std::span<const std::string> cells() const { return {cells_.data(), size_}; }
  // Where the record starts.
  [[nodiscard]] const Lines& start() const { return start_; }

 private:
  bool Feed(std::string_view text);

  Lines lines_;
  Lines start_;
  csv_parser parser_{};
  std::vector<std::string> cells_;  // Only grows, so that its strings keep their room.
  std::size_t size_ = 0;
  bool complete_ = false;
};

}  // namespace tally::transfer
