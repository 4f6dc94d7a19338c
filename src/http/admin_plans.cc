#include "http/plans.h"
#include "http/shapes.h"

namespace tally::http {
namespace {

void RenderCounter(Exchange& exchange) {
  const Result& result = exchange.results.front();
  JsonObject(exchange.reply.body).Text("key", result.key).Number("count", result.count);
}

void WriteBoard(JsonObject object, const BoardInfo& board) {
  object.Text("name", board.name)
      .Number("total", board.summary.total)
      .Number("size", board.summary.size)
      .Json("settings", board.settings_json);
}

void RenderBoard(Exchange& exchange) {
  WriteBoard(JsonObject(exchange.reply.body), exchange.results.front().As<BoardInfo>());
}

void WriteToken(JsonObject object, const TokenInfo& token) {
  object.Text("name", token.name)
      .Json("rights", token.rights_json)
      .TextIfAny("token", token.secret);
}

}  // namespace

Render PlanSet(Exchange& exchange, Arguments& arguments) {
  Fields body = arguments.Body();
  exchange.Ask(SetCount{.key = body.Text("key"),
                        .count = body.IntegerIfAny("count"),
                        .if_count = body.IntegerIfAny("if_count"),
                        .title = body.IsNull("title") ? "" : body.TextIfAny("title")});
  return RenderCounter;
}

Render PlanDelete(Exchange& exchange, Arguments& arguments) {
  exchange.Ask(DeleteKey{arguments.Body().Text("key")});
  return RenderCounter;
}

Render PlanMerge(Exchange& exchange, Arguments& arguments) {
  Fields body = arguments.Body();
  exchange.Ask(Merge{.from = body.Text("from"), .into = body.Text("into")});
  return RenderCounter;
}

Render PlanErase(Exchange& exchange, Arguments& arguments) {
  Fields body = arguments.Body();
  exchange.Ask(EraseUser{.user = body.Text("user"), .keep_counts = body.Flag("keep_counts")});
  return RenderEmpty;
}

Render PlanRecount(Exchange& exchange, Arguments& /*arguments*/) {
  exchange.Ask(Recount{});
  return [](Exchange& done) {
    JsonObject(done.reply.body).Number("total", done.results.front().count);
  };
}

Render PlanIgnored(Exchange& exchange, Arguments& /*arguments*/) {
  exchange.Ask(ListIgnored{});
  return [](Exchange& done) {
    JsonObject object(done.reply.body);
    JsonArray hits = object.Array("ignored");
    for (const IgnoredHit& hit : done.results.front().As<IgnoredList>()) {
      const absl::Time time = absl::FromUnixSeconds(hit.time);
      hits.Object()
          .Text("time", absl::FormatTime("%Y-%m-%dT%H:%M:%SZ", time, absl::UTCTimeZone()))
          .Text("key", hit.key)
          .Text("reason", hit.reason)
          .TextIfAny("message", hit.message);
    }
  };
}

Render PlanListBoards(Exchange& exchange, Arguments& /*arguments*/) {
  exchange.Ask(ListBoards{});
  return [](Exchange& done) {
    JsonObject object(done.reply.body);
    JsonArray boards = object.Array("boards");
    for (const BoardInfo& board : done.results.front().As<BoardList>()) {
      WriteBoard(boards.Object(), board);
    }
  };
}

Render PlanReadBoard(Exchange& exchange, Arguments& /*arguments*/) {
  exchange.Ask(ReadBoard{});
  return RenderBoard;
}

Render PlanConfigureBoard(Exchange& exchange, Arguments& arguments) {
  exchange.Ask(ConfigureBoard{arguments.RawBody()});
  return RenderBoard;
}

Render PlanDeleteBoard(Exchange& exchange, Arguments& /*arguments*/) {
  exchange.Ask(DeleteBoard{});
  return RenderEmpty;
}

Render PlanListTokens(Exchange& exchange, Arguments& /*arguments*/) {
  exchange.Ask(ListTokens{});
  return [](Exchange& done) {
    JsonObject object(done.reply.body);
    JsonArray tokens = object.Array("tokens");
    for (const TokenInfo& token : done.results.front().As<TokenList>()) {
      WriteToken(tokens.Object(), token);
    }
  };
}

Render PlanCreateToken(Exchange& exchange, Arguments& arguments) {
  exchange.Ask(CreateToken{arguments.RawBody()});
  return [](Exchange& done) {
    WriteToken(JsonObject(done.reply.body), done.results.front().As<TokenInfo>());
  };
}

Render PlanRevokeToken(Exchange& exchange, Arguments& /*arguments*/) {
  exchange.operations.push_back({.action = RevokeToken{exchange.name}});
  return RenderEmpty;
}

}  // namespace tally::http
