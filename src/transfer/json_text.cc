#include "transfer/json_text.h"

#include <fmt/format.h>

#include <boost/json/serialize.hpp>

namespace tally::transfer {

std::string JsonText(std::string_view text) {
  return boost::json::serialize(boost::json::string_view(text));
}

void AppendJsonRow(const Row& row, std::string& out) {
  out += '[';
  out += JsonText(row.key);
  out += ',';
  out += fmt::format_int(row.count).c_str();
  if (!row.title.empty()) out += ',' + JsonText(row.title);
  out += ']';
}

}  // namespace tally::transfer
