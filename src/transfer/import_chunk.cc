#include "core/key.h"
#include "fetch/json_fields.h"
#include "transfer/calls.h"
#include "transfer/service.h"

namespace tally::transfer {
namespace {

absl::StatusOr<SetCount> ParseImportRow(std::span<const boost::json::value> row, bool add) {
  if (row.size() < 2 || row.size() > 3 || !row[0].is_string() || !row[1].is_int64() ||
      (row.size() == 3 && !row[2].is_string())) {
    return Error(ErrorCode::kInvalid,
                 "each row must be [key, count] or [key, count, title], with a whole count");
  }
  SetCount set = {.key = TextOf(row[0]), .count = row[1].get_int64()};
  set.add = add;
  if (row.size() == 3) set.title = TextOf(row[2]);
  return set;
}

}  // namespace

absl::StatusOr<std::string> ImportChunk(Engine& engine, const Caller& caller,
                                        std::string_view board, std::string_view json) {
  using enum boost::json::kind;
  TALLY_RETURN_IF_ERROR(RequireAdmin(engine, caller, board));
  TALLY_ASSIGN_OR_RETURN(
      const auto body,
      ParseBody(json, {{"rows", array}, {"add", bool_}, {"id", string}, {"source", string}}));
  const auto rows = ItemsOf(Member(body, "rows"));
  if (rows.empty() || rows.size() > kMaxItems) {
    return Error(ErrorCode::kInvalid, "rows must hold 1 to {} rows, not {}", kMaxItems,
                 rows.size());
  }

  Request request;
  request.caller = caller;
  request.atomic = true;
  for (const std::string_view name : {"id", "source"}) {
    if (Member(body, name).is_string()) {
      request.operations.push_back({board, Once{TextAt(body, name)}});
    }
  }
  const std::size_t first_row = request.operations.size();
  const bool add = IsTrue(body, "add");
  for (const auto& row : rows) {
    TALLY_ASSIGN_OR_RETURN(const SetCount set, ParseImportRow(ItemsOf(row), add));
    request.operations.push_back({board, set});
  }
  engine.Run(request);

  const absl::Status& status = request.results[0].status;
  if (status.ok()) return R"({"applied":true})";
  if (request.failed_operation >= first_row) {
    const auto& set = std::get<SetCount>(request.operations[*request.failed_operation].action);
    return Error(CodeOf(status), "{}: {}", Quote(set.key), MessageOf(status));
  }
  const bool id_seen = CodeOf(status) == ErrorCode::kIdConflict && request.failed_operation == 0U &&
                       Member(body, "id").is_string();
  if (id_seen) return R"({"applied":false})";
  return status;
}

}  // namespace tally::transfer
