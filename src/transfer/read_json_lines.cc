#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <boost/json/monotonic_resource.hpp>
#include <boost/json/parser.hpp>
#include <vector>

#include "core/key.h"
#include "transfer/count_text.h"
#include "transfer/read_rows.h"
#include "transfer/text.h"

namespace tally::transfer {
namespace {

namespace json = boost::json;

absl::StatusOr<Count> CountOfJson(const json::value& value, const Layout& layout) {
  if (value.is_int64()) return value.get_int64();
  if (value.is_string()) return ParseCount(value.get_string().subview(), layout.decimal_comma);
  if (value.is_number()) return CountOfDouble(value.to_number<double>());
  return Error(ErrorCode::kInvalid, "the count is {}, not a number",
               std::string_view(to_string(value.kind())));
}

// Objects may differ in their other fields and in their order, but not in those that matter.
class ObjectReader {
 public:
  ObjectReader(const Layout& layout, const RowSink& sink) : layout_(layout), sink_(sink) {}

  absl::Status Read(const json::object& object) {
    TALLY_RETURN_IF_ERROR(FindFields(object));
    const auto field = [&](std::size_t index) -> const json::value& {
      return object.begin()[index].value();
    };
    Row row;
    std::string number;
    if (const json::value& key = field(columns_.key); key.is_string()) {
      row.key = key.get_string().subview();
    } else if (key.is_int64()) {
      row.key = number = std::to_string(key.get_int64());
    } else {
      return Error(ErrorCode::kInvalid, "the key is {}, not a string",
                   std::string_view(to_string(key.kind())));
    }
    TALLY_ASSIGN_OR_RETURN(row.count, CountOfJson(field(columns_.count), layout_));
    if (columns_.title && field(*columns_.title).is_string()) {
      row.title = field(*columns_.title).get_string().subview();
    }
    return sink_(row);
  }

  [[nodiscard]] const std::string& description() const { return description_; }

 private:
  absl::Status FindFields(const json::object& object) {
    const auto same = [](const auto& field, std::string_view name) {
      return std::string_view(field.key()) == name;
    };
    if (!names_.empty() && std::ranges::equal(object, names_, same)) return absl::OkStatus();
    names_.clear();
    for (const auto& field : object) names_.emplace_back(field.key());
    TALLY_ASSIGN_OR_RETURN(columns_, ChooseColumns(names_, layout_));
    std::string description = fmt::format(
        "keys from {}, counts from {}", Quote(names_[columns_.key]), Quote(names_[columns_.count]));
    if (!description_.empty() && description != description_) {
      return Error(ErrorCode::kInvalid, "it would give {}, but the lines before it gave {}",
                   description, description_);
    }
    description_ = std::move(description);
    return absl::OkStatus();
  }

  const Layout& layout_;
  const RowSink& sink_;
  std::vector<std::string> names_;
  Columns columns_;
  std::string description_;
};

}  // namespace

absl::StatusOr<std::string> ReadJsonLines(std::string_view text, const Layout& layout,
                                          const RowSink& sink) {
  ObjectReader reader(layout, sink);
  json::parser parser;
  std::array<unsigned char, 4096> room{};
  for (Lines lines(text); lines.Next();) {
    if (IsBlankOrComment(lines.line())) continue;
    json::monotonic_resource memory(room.data(), room.size());
    boost::system::error_code error;
    parser.reset(&memory);
    parser.write(lines.line(), error);
    const json::value value = error ? json::value() : parser.release();
    parser.reset();
    if (!value.is_object()) {
      return Error(ErrorCode::kInvalid,
                   "line {}: {}; JSON Lines has one whole object on each line, as `jq -c '.[]'` "
                   "makes of an array",
                   lines.number(), error ? "not valid JSON: " + error.message() : "not an object");
    }
    const absl::Status status = reader.Read(value.get_object());
    if (!status.ok()) return AtLine(lines.number(), status);
  }
  return reader.description();
}

absl::StatusOr<std::string> ReadRows(std::string_view text, const Layout& layout,
                                     const RowSink& sink) {
  static const RE2 starts_json(R"(^\s*(\[\s*)?(\{\s*("|\}|$)|\[\s*$))");
  for (Lines lines(text); lines.Next();) {
    if (IsBlankOrComment(lines.line())) continue;
    const bool is_json = RE2::PartialMatch({lines.line().data(), lines.line().size()}, starts_json);
    return is_json ? ReadJsonLines(text, layout, sink) : ReadTable(text, layout, sink);
  }
  return ReadTable(text, layout, sink);
}

}  // namespace tally::transfer
