// Any bytes get the same replies however they are split into reads, and crash nothing.
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "core/error.h"
#include "resp/session.h"

namespace tally::resp {
namespace {

// Answers by the board's name alone, so that how commands fall into requests makes no difference.
void Run(Request& request) {
  for (const Operation& operation : request.operations) {
    Result& result = request.results.emplace_back();
    if (operation.board.ends_with('?')) result.status = MakeError(ErrorCode::kNotFound, "none");
    if (operation.board.ends_with('!')) result.status = MakeError(ErrorCode::kForbidden, "no");
    result.existed = operation.board.size() % 2 == 1;
    result.count = std::ssize(operation.board);
    result.detail =
        std::make_unique<Detail>(Ranking{.items = {{.key = std::string(operation.board)}}});
  }
}

std::string Converse(std::string_view bytes, std::size_t piece) {
  Request request;
  Session session(request, 1);
  while (!bytes.empty()) {
    const std::span<char> room = session.Room();
    const std::size_t size = bytes.substr(0, piece).copy(room.data(), room.size());
    bytes.remove_prefix(size);
    session.Received(size);
    for (auto next = session.Advance(); next != Session::Next::kReceive; next = session.Advance()) {
      if (next == Session::Next::kClose) return std::string(session.output().bytes());
      if (next != Session::Next::kSubmit) continue;
      Run(request);
      session.Answer();
    }
  }
  return std::string(session.output().bytes());
}

}  // namespace
}  // namespace tally::resp

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using tally::resp::Converse;
  const std::string bytes = "AUTH token\n" + std::string(reinterpret_cast<const char*>(data), size);
  TALLY_CHECK(Converse(bytes, bytes.size()) == Converse(bytes, 1 + size % 7));
  return 0;
}
