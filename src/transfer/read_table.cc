#include <absl/numeric/int128.h>
#include <absl/strings/ascii.h>

#include <algorithm>
#include <optional>
#include <vector>

#include "core/key.h"
#include "transfer/count_text.h"
#include "transfer/csv_records.h"
#include "transfer/read_rows.h"
#include "transfer/spreadsheet.h"

namespace tally::transfer {
namespace {

constexpr std::string_view kSeparators = ",\t;|";
constexpr std::size_t kMaxHeaderLine = 100;
constexpr std::size_t kMaxHeaderBytes = 1U << 16U;

// One way to read one of the first lines.
struct Candidate {
  Lines before;
  Lines at;
  char separator = ',';
  std::vector<std::string> cells;
};

struct Table {
  Lines body;  // Stands just before the first row.
  char separator = ',';
  Columns columns;
  std::vector<std::string> header;  // Empty if there is none.
  std::size_t width = 0;
};

// Each line is parsed alone, so that a stray quote in a title above the header does no harm.
std::vector<Candidate> FirstLines(std::string_view text) {
  std::vector<Candidate> candidates;
  Lines lines(text);
  for (Lines before = lines; lines.number() < kMaxHeaderLine && lines.Next(); before = lines) {
    for (const char separator : kSeparators) {
      CsvRecords records(Lines(lines.line().substr(0, kMaxHeaderBytes)), separator);
      if (!records.Next().value_or(false) || records.cells().size() < 2) continue;
      candidates.push_back(
          {before, lines, separator, {records.cells().begin(), records.cells().end()}});
    }
  }
  return candidates;
}

bool StartsLikeNumber(std::string_view cell) {
  const std::size_t first = cell.find_first_not_of("+- ");
  return first != std::string_view::npos && absl::ascii_isdigit(cell[first]);
}

absl::StatusOr<Table> FindTable(std::string_view text, const Layout& layout) {
  const std::vector<Candidate> candidates = FirstLines(text);
  if (candidates.empty()) {
    return Error(ErrorCode::kInvalid,
                 "there is no table: expected a key and a count on each line, separated by a "
                 "comma, tab, semicolon or bar, or else JSON Lines from the first line on");
  }
  for (const Candidate& line : candidates) {
    const auto columns = ChooseColumns(line.cells, layout);
    if (!columns.ok() && CodeOf(columns.status()) == ErrorCode::kNotFound) continue;
    if (!columns.ok()) return AtLine(line.at.number(), columns.status());
    // Columns given by number fit any line, and the first may well be data.
    if (layout.key_column == std::to_string(columns->key + 1) &&
        layout.count_column == std::to_string(columns->count + 1) &&
        StartsLikeNumber(line.cells[columns->count])) {
      return Table{line.before, line.separator, *columns, {}, line.cells.size()};
    }
    return Table{line.at, line.separator, *columns, line.cells, line.cells.size()};
  }

  // Without a header, only a first line of a text and then a number leaves no doubt.
  const Candidate& first = candidates.front();
  if (layout.key_column.empty() && layout.count_column.empty() && layout.title_column.empty()) {
    for (const Candidate& line : candidates) {
      if (line.at.number() == first.at.number() && line.cells.size() == 2 &&
          !ParseCount(line.cells[0], layout.decimal_comma).ok() &&
          ParseCount(line.cells[1], layout.decimal_comma).ok()) {
        return Table{Lines(text), line.separator, {.key = 0, .count = 1}, {}, 2};
      }
    }
  }
  const Candidate& widest =
      *std::ranges::max_element(candidates, {}, [](const auto& line) { return line.cells.size(); });
  return AtLine(widest.at.number(), ChooseColumns(widest.cells, layout).status());
}

absl::StatusOr<Row> RowOf(std::span<const std::string> cells, const Table& table,
                          const Layout& layout) {
  if (cells.size() > table.width) {
    return Error(ErrorCode::kInvalid,
                 "{} cells where {} are expected; put quotes around a cell that holds a separator",
                 cells.size(), table.width);
  }
  const auto cell = [&](std::size_t index) {
    return index < cells.size() ? std::string_view(cells[index]) : std::string_view();
  };
  if (cells.size() == 1) return Error(ErrorCode::kInvalid, "{} has no count", Quote(cells[0]));
  Row row = {.key = Unguard(cell(table.columns.key))};
  TALLY_ASSIGN_OR_RETURN(row.count, ParseCount(cell(table.columns.count), layout.decimal_comma));
  if (table.columns.title) row.title = Unguard(cell(*table.columns.title));
  return row;
}

std::string Describe(const Table& table, std::size_t column) {
  return table.header.empty() ? fmt::format("column {}", column + 1) : Quote(table.header[column]);
}

}  // namespace

absl::StatusOr<std::string> ReadTable(std::string_view text, const Layout& layout,
                                      const RowSink& sink) {
  TALLY_ASSIGN_OR_RETURN(const Table table, FindTable(text, layout));
  CsvRecords records(table.body, table.separator);
  absl::int128 sum = 0;
  while (true) {
    TALLY_ASSIGN_OR_RETURN(const bool more, records.Next());
    if (!more) break;
    // Files that were joined repeat their header.
    if (records.cells().empty() || std::ranges::equal(records.cells(), table.header)) continue;
    const Lines& at = records.start();
    const auto row = RowOf(records.cells(), table, layout);
    if (!row.ok()) return AtLine(at.number(), row.status());
    if (row->count == sum && sum != 0 && IsTotalLabel(row->key) &&
        at.line().find(fmt::format("\"{}\"", row->key)) == std::string_view::npos) {
      return Error(
          ErrorCode::kInvalid,
          "line {}: {} is the sum of the rows above it; remove the line, or put the key in "
          "quotes if it is a counter",
          at.number(), Quote(row->key));
    }
    sum += row->count;
    if (const absl::Status status = sink(*row); !status.ok()) return AtLine(at.number(), status);
  }
  return fmt::format("keys from {}, counts from {}", Describe(table, table.columns.key),
                     Describe(table, table.columns.count));
}

}  // namespace tally::transfer
