#include "transfer/spreadsheet.h"

#include <absl/strings/match.h>
#include <csv.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/string_map.h"

namespace tally::transfer {
namespace {

// A text that only looks guarded is guarded too, which makes the guard reversible.
bool NeedsGuard(std::string_view text) {
  const std::size_t first = text.find_first_not_of("' ");
  return first != std::string_view::npos &&
         std::string_view("=+-@").find(text[first]) != std::string_view::npos;
}

// Spreadsheets in many countries split at semicolons, and readers trim bare spaces.
bool NeedsQuotes(std::string_view text) {
  return std::ranges::any_of(text, [](char c) { return c == ',' || c == '"' || c == ';'; }) ||
         text.starts_with(' ') || text.ends_with(' ') || IsTotalLabel(text);
}

void AppendCell(std::string_view text, std::string& out) {
  std::string guarded;
  if (NeedsGuard(text)) text = guarded.append("'").append(text);
  if (!NeedsQuotes(text)) {
    out += text;
    return;
  }
  const std::size_t start = out.size();
  const std::size_t room = (2 * text.size()) + 2;
  out.resize(start + room);
  out.resize(start + csv_write(&out[start], room, text.data(), text.size()));
}

}  // namespace

void AppendCsvRow(const Row& row, bool with_title, std::string& out) {
  AppendCell(row.key, out);
  out += ',';
  out += fmt::format_int(row.count).c_str();
  if (with_title) {
    out += ',';
    AppendCell(row.title, out);
  }
  out += '\n';
}

std::string_view Unguard(std::string_view cell) {
  return cell.starts_with('\'') && NeedsGuard(cell) ? cell.substr(1) : cell;
}

bool IsTotalLabel(std::string_view key) {
  static constexpr std::array<absl::string_view, 5> kLabels = {"total", "totals",
                                                               "total:", "grand total", "sum"};
  return std::ranges::any_of(kLabels, [key](absl::string_view label) {
    return key.size() == label.size() && absl::EqualsIgnoreCase(AbslView(key), label);
  });
}

}  // namespace tally::transfer
