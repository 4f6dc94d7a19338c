// Operations from one caller that are answered together. All of a request's writes are in one
// commit. Its owner leaves it alone from submitting it until it comes back, and may then reuse it.
#pragma once

#include <cstdint>
#include <memory_resource>
#include <string_view>
#include <vector>

#include "core/operation.h"
#include "core/result.h"

namespace tally {

// Who is asking, as far as the protocol can tell.
struct Caller {
  std::string_view token;  // The admin token or a named one. Empty for the public.
  // The rest matters only without a token.
  std::string_view address;  // What rate limits count by: an IPv4 address or an IPv6 /64, as bytes.
  std::string_view origin;   // The Origin header.
  // From a Firebase ID token whose signature and expiry the protocol has verified.
  std::string_view firebase_project;
  std::string_view firebase_uid;
  // The server's own work, which has every right.
  bool internal = false;
};

// What the engine has found out about a caller.
struct Admission {
  enum class Role : std::uint8_t { kPublic, kToken, kRoot };

  Role role = Role::kPublic;
  Grants grants;              // Of a named token.
  std::uint64_t visitor = 0;  // For the public, a hash of the address or Firebase user.
};

class Inbox;

class Request {
 public:
  Caller caller;
  std::vector<Operation> operations;
  // If one operation fails, none is applied and every result has its status; `failed_operation` is
  // then its index. Otherwise each fails alone.
  bool atomic = false;

  std::vector<Result> results;  // One for each operation.
  std::optional<std::size_t> failed_operation;

  // The engine's own.
  Admission admission;
  Inbox* reply_to = nullptr;

  // A copy that lives until Clear().
  std::string_view Keep(std::string_view text);
  // Fails every operation.
  void Fail(const absl::Status& status);
  // Makes it as new, but keeps the room for operations and results.
  void Clear();

 private:
  std::pmr::monotonic_buffer_resource texts_;
};

}  // namespace tally
