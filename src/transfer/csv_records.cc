#include "transfer/csv_records.h"

namespace tally::transfer {
namespace {

// Many programs leave a quote inside a cell as it is, which is clear enough. A cell that opens with
// one must close properly, or it would swallow the rows that follow.
bool HasQuotedCell(std::string_view line, char separator) {
  char previous = separator;
  for (const char c : line) {
    if (c == '"' && previous == separator) return true;
    if (c == separator || (c != ' ' && c != '\t')) previous = c;
  }
  return false;
}

}  // namespace

CsvRecords::CsvRecords(Lines lines, char separator) : lines_(lines), start_(lines) {
  csv_init(&parser_, 0);
  csv_set_delim(&parser_, separator);
}

CsvRecords::~CsvRecords() { csv_free(&parser_); }

absl::StatusOr<bool> CsvRecords::Next() {
  if (!lines_.Next()) return false;
  start_ = lines_;
  size_ = 0;
  complete_ = false;
  const bool strict = HasQuotedCell(lines_.line(), static_cast<char>(csv_get_delim(&parser_)));
  csv_set_opts(&parser_, CSV_REPALL_NL | (strict ? CSV_STRICT : 0));
  do {
    // libcsv grows a cell by this much at a time.
    csv_set_blk_size(&parser_, csv_get_buffer_size(&parser_) + lines_.line().size() + 1);
    if (!Feed(lines_.line()) || !Feed("\n")) break;
  } while (!complete_ && lines_.Next());
  if (!complete_) {
    return Error(ErrorCode::kInvalid,
                 "line {}: a quote is out of place or never closed; inside quotes, write it twice",
                 start_.number());
  }
  while (size_ > 0 && cells_[size_ - 1].empty()) --size_;
  return true;
}

bool CsvRecords::Feed(std::string_view text) {
  const auto on_cell = [](void* data, std::size_t size, void* context) {
    auto& self = *static_cast<CsvRecords*>(context);
    if (self.size_ == self.cells_.size()) self.cells_.emplace_back();
    self.cells_[self.size_++] = std::string_view(static_cast<const char*>(data), size);
  };
  const auto on_end = [](int, void* context) {
    static_cast<CsvRecords*>(context)->complete_ = true;
  };
  return csv_parse(&parser_, text.data(), text.size(), on_cell, on_end, this) == text.size();
}

}  // namespace tally::transfer
