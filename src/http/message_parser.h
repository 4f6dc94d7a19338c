// Turns bytes into one Message after another, on Beast's parser. No I/O.
#pragma once

#include <cstddef>
#include <memory>
#include <string_view>

#include "core/error.h"
#include "http/message.h"

namespace tally::http {

class MessageParser {
 public:
  // Gives the most bytes that a body sent to this path may have.
  using BodyLimit = std::size_t (*)(std::string_view path);

  explicit MessageParser(BodyLimit body_limit);
  ~MessageParser();

  // Starts on the next message, which must be clear and stay in place until it is done.
  void Begin(Message& message);

  // Gives how many of the bytes it used. Unless the message is done, the rest must be offered again
  // with more after them. After a failure, where the next message begins is unknown.
  absl::StatusOr<std::size_t> Put(std::string_view bytes);

  [[nodiscard]] bool head_done() const;
  [[nodiscard]] bool done() const;

 private:
  class Parser;
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace tally::http
