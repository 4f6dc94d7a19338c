// The one table of routes. A test holds openapi.json against it.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "http/arguments.h"
#include "http/exchange.h"

namespace tally::http {

// Reads a request's arguments and adds its operations, and has no other effect: the arguments may
// turn out to be wrong. Gives the function that makes the reply from the results.
using Plan = Render(Exchange& exchange, Arguments& arguments);

struct Route {
  Method method = Method::kGet;  // A GET also serves HEAD.
  std::string_view path;         // At most one segment is a {name}.
  Order order = Order::kRead;
  Plan* plan = nullptr;
  std::size_t max_body_bytes = kMaxBodyBytes;
  bool own_bearer = false;  // Its bearer token is not Tally's to check.
};

std::span<const Route> Routes();

// Null if there is none. Sets `name` to what stands in its braces, still percent-encoded.
const Route* FindRoute(Method method, std::string_view path, std::string_view& name);

// The methods that a path takes, as an Allow field lists them. Empty for an unknown path.
std::string AllowedMethods(std::string_view path);

std::size_t MaxBodyBytes(std::string_view path);

std::string_view NameOf(Method method);

}  // namespace tally::http
