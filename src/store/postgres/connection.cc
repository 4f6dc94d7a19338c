#include "store/postgres/connection.h"

#include <libpq-fe.h>
#include <poll.h>

#include "core/error.h"
#include "store/postgres/dial.h"

namespace tally::postgres {
namespace {

constexpr int kBinaryFormat = 1;
constexpr int kPollMilliseconds = 50;
constexpr absl::Duration kGreetingTimeout = absl::Seconds(3);

// This warning has no code of its own, and its text depends on the database's language.
void NoteWarning(void* unreplicated, const PGresult* notice) {
  const char* source = PQresultErrorField(notice, PG_DIAG_SOURCE_FUNCTION);
  if (source != nullptr && std::string_view(source) == "SyncRepWaitForLSN") {
    *static_cast<bool*>(unreplicated) = true;
  }
}

}  // namespace

absl::StatusOr<std::unique_ptr<Connection>> Connection::Open(const std::string& url,
                                                             KeepWaiting keep_waiting) {
  TALLY_ASSIGN_OR_RETURN(Handle handle, Dial(url, keep_waiting));
  // A pooler makes up the process id that it announces.
  const int announced = PQbackendPID(handle.get());
  auto connection = std::make_unique<Connection>(std::move(handle), std::move(keep_waiting));
  const auto compare = [&](const Row& row) {
    connection->has_own_backend_ = row.Number(0) == announced;
  };
  TALLY_RETURN_IF_ERROR(
      connection->Run({{"SELECT pg_backend_pid()", {}, compare}}, kGreetingTimeout));
  return connection;
}

Connection::Connection(Handle handle, KeepWaiting keep_waiting)
    : handle_(std::move(handle)), keep_waiting_(std::move(keep_waiting)) {
  PQsetNoticeReceiver(handle_.get(), NoteWarning, &unreplicated_);
  PQsetnonblocking(handle_.get(), 1);
  TALLY_CHECK(PQenterPipelineMode(handle_.get()) == 1);
}

absl::Status Connection::Run(const Script& script, absl::Duration timeout) {
  TALLY_CHECK(failure_ == Failure::kNone);
  deadline_ = std::chrono::steady_clock::now() + absl::ToChronoMilliseconds(timeout);
  unreplicated_ = false;
  std::vector<const Statement*> senders;
  for (const Statement& statement : script) {
    if (!Send(statement, senders)) return Broken();
  }
  if (PQpipelineSync(handle_.get()) != 1) return Broken();

  std::vector<Result> results;
  while (results.empty() || PQresultStatus(results.back().get()) != PGRES_PIPELINE_SYNC) {
    TALLY_ASSIGN_OR_RETURN(Result result, Receive());
    if (result != nullptr) results.push_back(std::move(result));
  }
  for (const Result& result : results) {
    if (PQresultStatus(result.get()) != PGRES_FATAL_ERROR) continue;
    const bool aborted = PQtransactionStatus(handle_.get()) == PQTRANS_INERROR;
    failure_ = aborted ? Failure::kRefused : Failure::kUnclear;
    // The primary message alone: the details may quote other people's keys.
    const char* cause = PQresultErrorField(result.get(), PG_DIAG_MESSAGE_PRIMARY);
    return Error(ErrorCode::kUnavailable, "PostgreSQL reported: {}",
                 cause == nullptr ? "an error" : cause);
  }
  if (results.size() != senders.size() + 1) return Broken();

  for (std::size_t i = 0; i < senders.size(); ++i) {
    if (senders[i] == nullptr || !senders[i]->on_row) continue;
    const int rows = PQntuples(results[i].get());
    for (int row = 0; row < rows; ++row) senders[i]->on_row(Row(results[i].get(), row));
  }
  return absl::OkStatus();
}

bool Connection::Send(const Statement& statement, std::vector<const Statement*>& senders) {
  std::vector<Oid> types;
  std::vector<const char*> values;
  std::vector<int> lengths;
  for (const Parameter& parameter : statement.parameters) {
    types.push_back(parameter.oid());
    values.push_back(parameter.bytes().data());
    lengths.push_back(static_cast<int>(parameter.bytes().size()));
  }
  const std::vector<int> formats(types.size(), kBinaryFormat);
  const int count = static_cast<int>(types.size());

  if (!has_own_backend_) {
    senders.push_back(&statement);
    return PQsendQueryParams(handle_.get(), statement.sql, count, types.data(), values.data(),
                             lengths.data(), formats.data(), kBinaryFormat) == 1;
  }
  std::string& name = prepared_[statement.sql];
  if (name.empty()) {
    name = fmt::format("tally_{}", prepared_.size());
    senders.push_back(nullptr);
    if (PQsendPrepare(handle_.get(), name.c_str(), statement.sql, count, types.data()) != 1) {
      return false;
    }
  }
  senders.push_back(&statement);
  return PQsendQueryPrepared(handle_.get(), name.c_str(), count, values.data(), lengths.data(),
                             formats.data(), kBinaryFormat) == 1;
}

absl::StatusOr<Connection::Result> Connection::Receive() {
  PGconn* handle = handle_.get();
  while (PQstatus(handle) == CONNECTION_OK) {
    if (PQisBusy(handle) == 0) return Result(PQgetResult(handle), PQclear);
    const int unsent = PQflush(handle);
    if (unsent < 0) break;
    // Flushing also reads, and may have taken in the very answer that poll() would wait for.
    if (PQisBusy(handle) == 0) continue;

    pollfd socket = {.fd = PQsocket(handle), .events = POLLIN};
    if (unsent > 0) socket.events |= POLLOUT;
    if (poll(&socket, 1, kPollMilliseconds) > 0) {
      if (PQconsumeInput(handle) != 1) break;
      continue;
    }
    absl::Status status = keep_waiting_();
    if (status.ok() && std::chrono::steady_clock::now() > deadline_) {
      status = Error(ErrorCode::kUnavailable, "PostgreSQL did not answer in time; try again");
    }
    if (!status.ok()) {
      failure_ = Failure::kUnclear;
      return status;
    }
  }
  return Broken();
}

absl::Status Connection::Broken() {
  failure_ = Failure::kBroken;
  return Error(ErrorCode::kUnavailable, "the connection to PostgreSQL was lost; try again");
}

}  // namespace tally::postgres
