#include "http/api.h"

#include <spdlog/spdlog.h>

#include <utility>

#include "core/key.h"
#include "http/routes.h"
#include "http/services.h"

namespace tally::http {
namespace {

void AnswerPreflight(Reply& reply) {
  reply.status = 204;
  reply.AddField("Access-Control-Allow-Methods", "GET, HEAD, POST, PATCH, DELETE");
  reply.AddField("Access-Control-Allow-Headers", "Authorization, Content-Type, *");
  reply.AddField("Access-Control-Max-Age", "86400");
}

void AnswerWithoutRoute(const Message& request, Files& files, Reply& reply) {
  if (request.method == Method::kOptions) return AnswerPreflight(reply);
  const bool is_file = files.Has(request.path);
  if (is_file && (request.method == Method::kGet || request.method == Method::kHead)) {
    return files.Serve(request, reply);
  }
  const std::string allowed = is_file ? "GET, HEAD" : AllowedMethods(request.path);
  if (allowed.empty()) {
    return reply.Fail(Error(ErrorCode::kNotFound,
                            "there is nothing at {}; /openapi.json lists the API",
                            Quote(request.path)));
  }
  reply.Fail(Error(ErrorCode::kInvalid, "{} takes only {}", Quote(request.path), allowed));
  reply.status = 405;
  reply.AddField("Allow", allowed);
}

}  // namespace

Api::Api(Dispatcher& dispatcher, const TrustedProxies& proxies, std::string firebase_keys_url)
    : dispatcher_(dispatcher),
      proxies_(proxies),
      firebase_(dispatcher.loop(), std::move(firebase_keys_url),
                dispatcher.engine().environment()) {}

void Api::Prepare(Exchange& exchange, const Address& peer) {
  const Message& request = exchange.message;
  exchange.visitor = proxies_.Visitor(peer, request.forwarded_for);
  if (!request.forwarded_for.empty() && !proxies_.Contains(peer)) HintAtProxy(peer);
  exchange.route = FindRoute(request.method, request.path, exchange.name);
  if (exchange.route == nullptr) return;
  // A later request must not overtake one whose token is being verified.
  exchange.order = IsIdToken(request.bearer().value_or("")) ? Order::kAlone : exchange.route->order;
}

void Api::Start(Exchange& exchange) {
  if (exchange.route == nullptr) {
    AnswerWithoutRoute(exchange.message, exchange.services.files, exchange.reply);
    return exchange.Finish();
  }
  exchange.caller.address = exchange.visitor.network();
  exchange.caller.origin = exchange.message.origin;
  const OptionalText bearer = exchange.message.bearer();
  if (!bearer || exchange.route->own_bearer) return Submit(exchange);
  if (bearer->empty()) {
    return exchange.Fail(
        Error(ErrorCode::kUnauthorized, "write the header as Authorization: Bearer TOKEN"));
  }
  if (!IsIdToken(*bearer)) {
    exchange.caller.token = *bearer;
    return Submit(exchange);
  }
  if (const IdToken* user = firebase_.Find(*bearer)) return SubmitAs(*user, exchange);
  firebase_.Verify(*bearer, [this, &exchange, owner = exchange.requester->shared_from_this()](
                                const absl::StatusOr<IdToken>& user) {
    if (!user.ok()) return exchange.Fail(user.status());
    SubmitAs(*user, exchange);
  });
}

void Api::SubmitAs(const IdToken& user, Exchange& exchange) {
  exchange.caller.firebase_project = exchange.Keep(user.audience);
  exchange.caller.firebase_uid = exchange.Keep(user.subject);
  Submit(exchange);
}

void Api::Submit(Exchange& exchange) {
  arguments_.Begin(exchange.message.query, exchange.message.body, exchange);
  exchange.name = arguments_.Check(PercentDecode(exchange.name, false, exchange));
  exchange.render = exchange.route->plan(exchange, arguments_);
  if (const absl::Status mistake = arguments_.Finish(); !mistake.ok())
    return exchange.Fail(mistake);
  if (exchange.operations.empty()) return exchange.OnAnswer();
  dispatcher_.Submit(exchange, exchange.requester->shared_from_this());
}

// A remote peer may be a visitor, whose address stays out of the log.
void Api::HintAtProxy(const Address& peer) {
  if (std::exchange(peer.local() ? hinted_local_ : hinted_remote_, true)) return;
  spdlog::warn(
      "ignoring X-Forwarded-For from {}, so all visitors behind it share one rate limit; if that "
      "is "
      "your proxy, start with --trusted-proxy {}",
      peer.local() ? peer.ToString() : "a remote address", peer.local() ? peer.ToString() : "CIDR");
}

}  // namespace tally::http
