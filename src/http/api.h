// Takes a parsed request to the engine: finds its route, says who is asking, and plans it.
#pragma once

#include <string>

#include "http/address.h"
#include "http/arguments.h"
#include "http/exchange.h"
#include "http/firebase.h"

namespace tally::http {

// For the loop's thread alone.
class Api {
 public:
  Api(Dispatcher& dispatcher, const TrustedProxies& proxies, std::string firebase_keys_url);

  // Sets the exchange's route, order and visitor.
  void Prepare(Exchange& exchange, const Address& peer);

  // The requester hears of the reply exactly once, perhaps before this returns.
  void Start(Exchange& exchange);

 private:
  void Submit(Exchange& exchange);
  void SubmitAs(const IdToken& user, Exchange& exchange);
  void HintAtProxy(const Address& peer);

  Dispatcher& dispatcher_;
  const TrustedProxies& proxies_;
  FirebaseUsers firebase_;
  Arguments arguments_;
  bool hinted_local_ = false;
  bool hinted_remote_ = false;
};

}  // namespace tally::http
