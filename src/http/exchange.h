// One request on its way to its reply.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>

#include "http/address.h"
#include "http/message.h"
#include "http/reply.h"
#include "net/dispatcher.h"

namespace tally::http {

class Exchange;
struct Route;
struct Services;

// Pipelined requests of one kind run together; one of another kind waits for them.
enum class Order : std::uint8_t { kRead, kWrite, kAlone };

// Fills in the reply, once every operation has succeeded.
using Render = std::function<void(Exchange&)>;

// Owns exchanges, and is kept alive while one of them runs.
class Requester : public std::enable_shared_from_this<Requester> {
 public:
  virtual ~Requester() = default;
  // It may destroy or reuse the exchange.
  virtual void OnReply(Exchange& exchange) = 0;
};

// For the loop's thread alone.
class Exchange final : public Call {
 public:
  explicit Exchange(Services& server) : services(server) {}

  Services& services;
  Requester* requester = nullptr;
  Message message;
  Address visitor;  // The peer, or whoever a trusted proxy says is behind it.

  const Route* route = nullptr;  // Null if the reply needs none.
  std::string_view name;         // What stands in the route's {braces}.
  Order order = Order::kRead;
  Render render;
  // The body's array whose items the operations stand for, to say which one an error is about.
  std::string_view list;

  Reply reply;
  bool replied = false;
  bool abandoned = false;  // The client has gone.

  // Adds an operation on the board in the path.
  void Ask(const Action& action) { operations.push_back({.board = name, .action = action}); }
  [[nodiscard]] std::size_t max_items() const {
    return caller.token.empty() ? kMaxPublicItems : kMaxItems;
  }

  // Known once the engine has answered.
  [[nodiscard]] bool has_valid_token() const {
    return admission.role == Admission::Role::kRoot || !admission.grants.empty();
  }

  // For a Render that has more to wait for: the reply goes out when the result is called.
  std::function<void()> Defer();

  void OnAnswer() override;
  void Fail(const absl::Status& error);
  void Finish();

  // Makes it as new, but keeps the room that it has.
  void Reset();

 private:
  [[nodiscard]] absl::Status FirstError() const;

  bool deferred_ = false;
};

}  // namespace tally::http
