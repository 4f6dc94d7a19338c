// One client's conversation, with no socket: bytes in, a request out; results in, bytes out.
//
// As much of a pipeline as has arrived becomes one request, and so one commit. Its operations are
// views of the input, so nothing is received between Advance() giving kSubmit and Answer().
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "core/request.h"
#include "resp/client.h"
#include "resp/commands.h"
#include "resp/parser.h"
#include "resp/plan.h"
#include "resp/writer.h"

namespace tally::resp {

class Session {
 public:
  // After any of these, there may be output to send.
  enum class Next : std::uint8_t {
    kReceive,  // Every whole command has been answered.
    kAdvance,  // Call Advance again.
    kSubmit,   // Run the request, then call Answer.
    kClose,
  };

  // The request must outlive the session, which fills it in again and again.
  Session(Request& request, std::int64_t id) : request_(request), plan_(request) {
    client_.id = id;
  }

  // Where to put bytes from the client; then say how many. True means that a pipeline was cut
  // short for lack of room, and that there is more room now.
  std::span<char> Room();
  bool Received(std::size_t size);

  Next Advance();
  void Answer();

  ByteQueue& output() { return output_; }
  [[nodiscard]] bool authenticated() const { return client_.authenticated(); }

  // Whether a burst has left it with more memory than a quiet client needs, and giving that back.
  // Not while a request runs, or while Room() is in use.
  [[nodiscard]] bool swollen() const;
  void Release();

 private:
  static constexpr std::size_t kMinReadBytes = 2U << 10U;
  static constexpr std::size_t kMaxReadBytes = 256U << 10U;

  enum class Taken : std::uint8_t {
    kYes,
    kLast,   // The request must end with it.
    kLater,  // It cannot join this request.
  };

  // False if it stopped for lack of input.
  bool PlanCommands();
  Taken Take(std::string_view bytes, bool first);
  Taken PlanOperations(const Command& command);
  Taken Refuse(std::string_view error);

  Request& request_;
  Client client_;
  ByteQueue input_;
  std::size_t read_bytes_ = kMinReadBytes;
  Parser parser_;
  Plan plan_;
  Writer output_;
};

}  // namespace tally::resp
