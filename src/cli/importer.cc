#include "cli/importer.h"

#include <absl/numeric/int128.h>

#include <atomic>
#include <limits>
#include <mutex>

#include "cli/reply.h"
#include "cli/terminal.h"
#include "core/digest.h"
#include "core/json.h"
#include "core/key.h"
#include "transfer/json_text.h"

namespace tally::cli {
namespace {

using transfer::Row;

struct CurrentCounts {
  std::vector<Count> counts;  // One for each row.
  std::vector<std::pair<std::size_t, std::string>>
      aliases;  // A row, and the key that it counts for.
};

absl::StatusOr<CurrentCounts> ReadCurrent(const Client& client, const ImportTarget& target,
                                          std::span<const Row> rows) {
  CurrentCounts current = {std::vector<Count>(rows.size())};
  if (!target.exists) return current;
  const auto chunks = transfer::Chunks(rows);
  const std::string start = fmt::format(R"({{"board":"{}","key":)", target.board);
  std::mutex mutex;
  Progress progress("Checking", rows.size());
  TALLY_RETURN_IF_ERROR(Overlap(chunks.size(), [&](std::size_t i) -> absl::Status {
    std::string body = R"({"counters":[)";
    for (const Row& row : chunks[i]) body.append(start).append(transfer::JsonText(row.key)) += "},";
    body.back() = ']';
    TALLY_ASSIGN_OR_RETURN(const std::string text, client.Insist("POST", "/v1/read", body += '}'));
    TALLY_ASSIGN_OR_RETURN(const json::value reply, ParseReply(text));
    const auto results = ItemsOf(Member(reply, "results"));
    if (results.size() != chunks[i].size()) return ParseReply("").status();
    std::size_t row = chunks[i].data() - rows.data();
    for (const json::value& result : results) {
      current.counts[row] = IntegerAt(result, "count");
      if (const std::string_view key = TextAt(result, "key"); key != rows[row].key) {
        const std::lock_guard lock(mutex);
        current.aliases.emplace_back(row, key);
      }
      ++row;
    }
    progress.Advance(results.size());
    return absl::OkStatus();
  }));
  return current;
}

bool FitsCount(absl::int128 number) {
  return number >= std::numeric_limits<Count>::min() && number <= std::numeric_limits<Count>::max();
}

absl::StatusOr<ImportPreview> Compare(std::span<const Row> rows, std::span<const Count> counts,
                                      Count total, bool add) {
  constexpr std::size_t kChangesShown = 20;
  ImportPreview preview;
  // Chunks land in any order, so the total may pass through either extreme.
  absl::int128 highest = total;
  absl::int128 lowest = total;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const absl::int128 after = absl::int128(add ? counts[i] : 0) + rows[i].count;
    if (after == counts[i]) continue;
    if (!FitsCount(after)) {
      return Error(ErrorCode::kOverflow, "adding {} to {} would overflow its count of {}",
                   rows[i].count, Quote(rows[i].key), counts[i]);
    }
    (after > counts[i] ? highest : lowest) += after - counts[i];
    if (++preview.changed > kChangesShown) continue;
    preview.first_changes.push_back(
        {std::string(rows[i].key), counts[i], static_cast<Count>(after)});
  }
  if (!FitsCount(highest) || !FitsCount(lowest)) {
    return Error(ErrorCode::kOverflow, "these counts would overflow the board's 64-bit total");
  }
  preview.total = static_cast<Count>(highest + lowest - total);
  return preview;
}

}  // namespace

absl::StatusOr<ImportTarget> FindTarget(const Client& client, const std::string& board) {
  ImportTarget target = {board};
  const auto text = client.Call("GET", "/v1/boards/" + board);
  if (!text.ok() && CodeOf(text.status()) == ErrorCode::kNotFound) return target;
  TALLY_RETURN_IF_ERROR(text.status());
  TALLY_ASSIGN_OR_RETURN(const json::value reply, ParseReply(*text));
  TALLY_ASSIGN_OR_RETURN(target.settings, SettingsOf(reply));
  target.exists = true;
  target.total = IntegerAt(reply, "total");
  return target;
}

absl::StatusOr<ImportPreview> Preview(const Client& client, const ImportTarget& target,
                                      transfer::RowSums& sums, bool add) {
  TALLY_ASSIGN_OR_RETURN(CurrentCounts current, ReadCurrent(client, target, sums.rows()));
  if (current.aliases.empty()) return Compare(sums.rows(), current.counts, target.total, add);

  // The rows that are added must stay as the file has them: they name the chunks, and a merge
  // between two runs would otherwise make the second count again.
  transfer::RowSums copy(target.settings);
  if (add) {
    for (const Row& row : sums.rows()) TALLY_RETURN_IF_ERROR(copy.Add(row));
  }
  transfer::RowSums& merged = add ? copy : sums;
  for (const auto& [row, key] : current.aliases) merged.Rename(row, key);
  TALLY_RETURN_IF_ERROR(merged.Sum());
  TALLY_ASSIGN_OR_RETURN(current, ReadCurrent(client, target, merged.rows()));
  return Compare(merged.rows(), current.counts, target.total, add);
}

absl::StatusOr<std::size_t> Apply(const Client& client, const ImportTarget& target,
                                  std::span<const Row> rows, const ImportOptions& options) {
  const auto chunks = transfer::Chunks(rows);
  if (chunks.empty()) return 0;
  const std::string id = options.add ? Digest({transfer::DigestOf(rows), options.id}) : "";
  std::atomic<std::size_t> done = 0;
  std::atomic<std::size_t> skipped = 0;
  Progress progress("Importing", rows.size());
  const auto send = [&](std::size_t i) -> absl::Status {
    std::string body = "{";
    if (options.add) body += fmt::format(R"("add":true,"id":"import:{}:{}",)", id, i);
    if (options.add && i == 0 && !options.live_source.empty()) {
      body +=
          fmt::format(R"("source":"import:{}",)", Digest({options.live_source, "\n", options.id}));
    }
    body += R"("rows":[)";
    for (const Row& row : chunks[i]) {
      transfer::AppendJsonRow(row, body);
      body += ',';
    }
    body.back() = ']';
    TALLY_ASSIGN_OR_RETURN(
        const std::string text,
        client.Insist("POST", fmt::format("/v1/boards/{}/import", target.board), body += '}'));
    TALLY_ASSIGN_OR_RETURN(const json::value reply, ParseReply(text));
    if (Member(reply, "applied") != true) skipped += chunks[i].size();
    done += chunks[i].size();
    progress.Advance(chunks[i].size());
    return absl::OkStatus();
  };

  // The first goes alone: it may find that the source has changed, or that rights are lacking.
  absl::Status status = send(0);
  if (!status.ok() && CodeOf(status) == ErrorCode::kIdConflict) {
    return Error(ErrorCode::kIdConflict,
                 "an earlier import added counts from this source, and they have changed since. "
                 "Nothing was applied. To add all of them again, pass a new --id");
  }
  if (!status.ok() && !MayPass(status)) return status;
  if (status.ok()) status = Overlap(chunks.size() - 1, [&](std::size_t i) { return send(i + 1); });
  if (status.ok()) return skipped.load();
  return Error(CodeOf(status),
               "{}. The import stopped after {} of {}; run the same command again{} to finish it",
               MessageOf(status), done.load(), Plural(rows.size(), "counter"),
               options.add ? ", on the same rows and within 48 hours," : "");
}

}  // namespace tally::cli
