#include "http/routes.h"

#include <algorithm>
#include <array>

#include "http/plans.h"
#include "transfer/service.h"

namespace tally::http {
namespace {

using enum Method;
using enum Order;

// The busiest come first.
constexpr auto kRoutes = std::to_array<Route>({
    {kPost, "/v1/boards/{board}/increment", kWrite, PlanIncrement},
    {kPost, "/v1/read", kRead, PlanRead},
    {kGet, "/v1/boards/{board}/counts", kRead, PlanCounts},
    {kPost, "/v1/batch", kWrite, PlanBatch},
    {kPost, "/v1/boards/{board}/undo", kWrite, PlanUndo},
    {kGet, "/v1/boards/{board}/top", kRead, PlanTop},
    {kGet, "/v1/boards/{board}/rank", kRead, PlanRank},
    {kGet, "/v1/boards/{board}/history", kRead, PlanHistory},
    {kGet, "/v1/boards/{board}/badge.svg", kAlone, PlanBadge},
    {kGet, "/v1/events", kAlone, PlanEvents},

    {kPost, "/v1/boards/{board}/set", kWrite, PlanSet},
    {kPost, "/v1/boards/{board}/delete", kAlone, PlanDelete},
    {kPost, "/v1/boards/{board}/merge", kAlone, PlanMerge},
    {kPost, "/v1/boards/{board}/erase", kAlone, PlanErase},
    {kPost, "/v1/boards/{board}/recount", kAlone, PlanRecount},
    {kGet, "/v1/boards/{board}/counters", kRead, PlanCounters},
    {kGet, "/v1/boards/{board}/ignored", kRead, PlanIgnored},
    {kGet, "/v1/boards", kRead, PlanListBoards},
    {kGet, "/v1/boards/{board}", kRead, PlanReadBoard},
    {kPatch, "/v1/boards/{board}", kAlone, PlanConfigureBoard},
    {kDelete, "/v1/boards/{board}", kAlone, PlanDeleteBoard},
    {kGet, "/v1/tokens", kRead, PlanListTokens},
    {kPost, "/v1/tokens", kAlone, PlanCreateToken},
    {kDelete, "/v1/tokens/{name}", kAlone, PlanRevokeToken},

    {kPost, "/v1/boards/{board}/import", kAlone, PlanImport},
    {kGet, "/v1/backup", kAlone, PlanBackup},
    {kPost, "/v1/restore", kAlone, PlanRestore, transfer::kMaxRestoreBodyBytes},

    {.method = kPost,
     .path = "/v1/tasks/roll-up",
     .order = kAlone,
     .plan = PlanRollUp,
     .own_bearer = true},
    {kGet, "/healthz", kRead, PlanHealth},
    {kGet, "/readyz", kRead, PlanReadiness},
    {kGet, "/metrics", kRead, PlanMetrics},
});

bool Matches(const Route& route, std::string_view path, std::string_view& name) {
  const std::size_t open = route.path.find('{');
  if (open == std::string_view::npos) return path == route.path;
  const std::string_view after = route.path.substr(route.path.find('}', open) + 1);
  if (path.size() <= open + after.size() || !path.ends_with(after) ||
      !path.starts_with(route.path.substr(0, open))) {
    return false;
  }
  name = path.substr(open, path.size() - open - after.size());
  return name.find('/') == std::string_view::npos;
}

}  // namespace

std::span<const Route> Routes() { return kRoutes; }

const Route* FindRoute(Method method, std::string_view path, std::string_view& name) {
  if (method == kHead) method = kGet;
  for (const Route& route : kRoutes) {
    name = {};
    if (route.method == method && Matches(route, path, name)) return &route;
  }
  return nullptr;
}

std::string AllowedMethods(std::string_view path) {
  std::string allowed;
  std::string_view name;
  for (const Route& route : kRoutes) {
    if (!Matches(route, path, name)) continue;
    allowed.append(allowed.empty() ? "" : ", ").append(NameOf(route.method));
    if (route.method == kGet) allowed += ", HEAD";
  }
  return allowed;
}

std::size_t MaxBodyBytes(std::string_view path) {
  std::string_view name;
  const Route* route = FindRoute(kPost, path, name);
  return route != nullptr ? route->max_body_bytes : kMaxBodyBytes;
}

std::string_view NameOf(Method method) {
  constexpr std::array kNames = {"", "GET", "HEAD", "POST", "PATCH", "DELETE", "OPTIONS"};
  return kNames.at(static_cast<std::size_t>(method));
}

}  // namespace tally::http
