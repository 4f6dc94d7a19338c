#include "cli/terminal.h"

#include <absl/time/clock.h>
#include <fmt/format.h>
#include <unistd.h>
#include <utf8proc.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>

namespace tally::cli {
namespace {

// `point` is negative for a byte that is no UTF-8.
template <typename Visit>
void ForEachCharacter(std::string_view text, Visit visit) {
  while (!text.empty()) {
    utf8proc_int32_t point = -1;
    const auto size = std::max<utf8proc_ssize_t>(
        1, utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                            std::ssize(text), &point));
    visit(point, text.substr(0, size));
    text.remove_prefix(size);
  }
}

bool SteersTerminal(utf8proc_int32_t point) {
  const utf8proc_property_t& property = *utf8proc_get_property(point);
  // The format characters that steer nothing, such as the joiner in an emoji, are all neutral.
  return property.category == UTF8PROC_CATEGORY_CC || property.category == UTF8PROC_CATEGORY_ZL ||
         property.category == UTF8PROC_CATEGORY_ZP ||
         (property.category == UTF8PROC_CATEGORY_CF &&
          property.bidi_class != UTF8PROC_BIDI_CLASS_BN);
}

std::size_t WidthOf(std::string_view text) {
  std::size_t width = 0;
  ForEachCharacter(text, [&](auto point, auto) { width += utf8proc_charwidth(point); });
  return width;
}

bool IsNumberCell(std::string_view text) {
  return text.find_first_not_of("0123456789", text.starts_with('-') ? 1 : 0) ==
         std::string_view::npos;
}

}  // namespace

absl::Status Print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0) {
    return absl::OkStatus();
  }
  return Error(ErrorCode::kInvalid, "cannot write the output: {}", std::strerror(errno));
}

void Note(std::string_view line) { std::fputs((TerminalSafe(line) + '\n').c_str(), stderr); }

std::string TerminalSafe(std::string_view text) {
  std::string safe;
  ForEachCharacter(text, [&](utf8proc_int32_t point, std::string_view bytes) {
    if (point < 0) {
      safe += fmt::format("\\x{:02x}", static_cast<unsigned char>(bytes[0]));
    } else if (SteersTerminal(point)) {
      safe += fmt::format("\\u{:04x}", point);
    } else {
      safe += bytes;
    }
  });
  return safe;
}

std::string Plural(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string FormatTable(std::vector<std::vector<std::string>> rows) {
  // One long key should not push every other row's count off the screen.
  constexpr std::size_t kMaxPaddedWidth = 60;
  std::vector<std::size_t> widths(rows[0].size());
  std::vector<bool> numeric(widths.size(), true);
  for (auto& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      row[i] = TerminalSafe(row[i]);
      widths[i] = std::max(widths[i], std::min(WidthOf(row[i]), kMaxPaddedWidth));
      if (&row != rows.data() && !IsNumberCell(row[i])) numeric[i] = false;
    }
  }
  std::string table;
  for (const auto& row : rows) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths[i] - std::min(WidthOf(row[i]), widths[i]), ' ');
      line += fmt::format("{}{}  ", numeric[i] ? padding : row[i], numeric[i] ? row[i] : padding);
    }
    table += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  }
  return table;
}

Progress::Progress(std::string_view label, std::size_t total)
    : label_(label), total_(total), visible_(isatty(STDERR_FILENO) == 1) {}

Progress::~Progress() {
  if (drawn_ != absl::InfinitePast()) std::fputs("\r\x1b[K", stderr);
}

void Progress::Advance(std::size_t amount) {
  if (!visible_) return;
  const std::lock_guard lock(mutex_);
  done_ += amount;
  if (absl::Now() - drawn_ < absl::Milliseconds(100)) return;
  drawn_ = absl::Now();
  std::string state = std::to_string(done_);
  if (total_ > 0) {
    constexpr std::size_t kBarWidth = 30;
    const std::size_t done = std::min(done_, total_);
    state = fmt::format("[{:<{}}] {:>3}%", std::string(done * kBarWidth / total_, '#'), kBarWidth,
                        done * 100 / total_);
  }
  std::fputs(fmt::format("\r{} {}\x1b[K", label_, state).c_str(), stderr);
}

}  // namespace tally::cli
