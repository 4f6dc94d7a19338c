#include "transfer/redis_source.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_replace.h>
#include <hiredis/hiredis.h>

#include <memory>
#include <span>
#include <vector>

#include "core/key.h"
#include "core/string_map.h"
#include "transfer/count_text.h"

namespace tally::transfer {
namespace {

using Reply = std::unique_ptr<redisReply, void (*)(void*)>;
using Items = std::span<redisReply* const>;

std::string_view TextIn(const redisReply* reply) { return {reply->str, reply->len}; }
Items ItemsIn(const redisReply* reply) { return {reply->element, reply->elements}; }

class RedisReader {
 public:
  RedisReader(const RedisSource& source, const RowSink& sink) : source_(source), sink_(sink) {}

  absl::Status Connect() {
    constexpr timeval kTimeout = {.tv_sec = 30};
    context_.reset(redisConnectWithTimeout(source_.host.c_str(), source_.port, kTimeout));
    if (context_->err != 0 || redisSetTimeout(context_.get(), kTimeout) != REDIS_OK) {
      return Error(ErrorCode::kUnavailable, "cannot reach Redis at {}:{}: {}", source_.host,
                   source_.port, context_->errstr);
    }
    if (!source_.password.empty()) {
      std::vector<std::string_view> words = {"AUTH", source_.password};
      if (!source_.user.empty()) words.insert(words.begin() + 1, source_.user);
      TALLY_RETURN_IF_ERROR(Call(words).status());
    }
    return source_.database.empty() ? absl::OkStatus()
                                    : Call({"SELECT", source_.database}).status();
  }

  absl::Status ReadCollection() {
    TALLY_ASSIGN_OR_RETURN(const Reply reply, Call({"TYPE", source_.key}));
    const std::string_view type = TextIn(reply.get());
    if (type != "zset" && type != "hash") {
      return Error(ErrorCode::kNotFound,
                   "Redis has no sorted set or hash {}; name one with --redis-key, or plain keys "
                   "with --redis-key 'PREFIX*'",
                   Quote(source_.key));
    }
    const bool scores = type == "zset";
    return Scan({scores ? "ZSCAN" : "HSCAN", source_.key}, {}, [&](Items items) {
      for (; items.size() >= 2; items = items.subspan(2)) {
        TALLY_RETURN_IF_ERROR(Take(TextIn(items[0]), TextIn(items[1]), scores));
      }
      return absl::OkStatus();
    });
  }

  absl::Status ReadPlainKeys(std::string_view prefix) {
    const std::string pattern =
        absl::StrReplaceAll(AbslView(prefix),
                            {{"\\", "\\\\"}, {"*", "\\*"}, {"?", "\\?"}, {"[", "\\["}}) +
        "*";
    TALLY_RETURN_IF_ERROR(Scan({"SCAN"}, {"MATCH", pattern}, [&](Items keys) {
      if (keys.empty()) return absl::OkStatus();
      std::vector<std::string_view> words = {"MGET"};
      for (const redisReply* key : keys) words.push_back(TextIn(key));
      TALLY_ASSIGN_OR_RETURN(const Reply values, Call(words));
      for (std::size_t i = 0; i < std::min(keys.size(), values->elements); ++i) {
        // Nil is a key of another type, or one that has gone since the scan.
        if (values->element[i]->type == REDIS_REPLY_NIL) continue;
        const std::string_view key = TextIn(keys[i]);
        if (!key.starts_with(prefix)) continue;
        TALLY_RETURN_IF_ERROR(Take(key.substr(prefix.size()), TextIn(values->element[i]), false));
      }
      return absl::OkStatus();
    }));
    if (!seen_.empty()) return absl::OkStatus();
    return Error(ErrorCode::kNotFound, "Redis has no plain keys that start with {}", Quote(prefix));
  }

 private:
  absl::StatusOr<Reply> Call(const std::vector<std::string_view>& words) {
    std::vector<const char*> starts;
    std::vector<std::size_t> sizes;
    for (const std::string_view word : words) {
      starts.push_back(word.data());
      sizes.push_back(word.size());
    }
    Reply reply(static_cast<redisReply*>(redisCommandArgv(
                    context_.get(), static_cast<int>(words.size()), starts.data(), sizes.data())),
                freeReplyObject);
    if (reply && reply->type != REDIS_REPLY_ERROR) return reply;
    return Error(ErrorCode::kUnavailable, "Redis failed {}: {}", words[0],
                 reply ? TextIn(reply.get()) : context_->errstr);
  }

  absl::Status Scan(const std::vector<std::string_view>& command,
                    const std::vector<std::string_view>& options,
                    const std::function<absl::Status(Items)>& on_page) {
    std::string cursor = "0";
    do {
      std::vector<std::string_view> words = command;
      words.insert(words.end(), {cursor, "COUNT", "1000"});
      words.insert(words.end(), options.begin(), options.end());
      TALLY_ASSIGN_OR_RETURN(const Reply reply, Call(words));
      if (reply->elements != 2) {
        return Error(ErrorCode::kUnavailable, "the reply to {} is not Redis's", command[0]);
      }
      cursor = TextIn(reply->element[0]);
      TALLY_RETURN_IF_ERROR(on_page(ItemsIn(reply->element[1])));
    } while (cursor != "0");
    return absl::OkStatus();
  }

  absl::Status Take(std::string_view key, std::string_view value, bool is_score) {
    // A scan may give one key twice, which must not be summed.
    if (!seen_.emplace(key).second) return absl::OkStatus();
    Count whole = 0;
    double number = 0;
    absl::StatusOr<Count> count;
    if (!is_score && absl::SimpleAtoi(AbslView(value), &whole)) {
      count = whole;
    } else if (absl::SimpleAtod(AbslView(value), &number)) {
      count = CountOfDouble(number);
    } else {
      count = Error(ErrorCode::kInvalid, "its value is not a number");
    }
    absl::Status status = count.ok() ? sink_({key, *count}) : count.status();
    if (status.ok()) return status;
    return Error(CodeOf(status), "{} in Redis: {}", Quote(key), MessageOf(status));
  }

  const RedisSource& source_;
  const RowSink& sink_;
  std::unique_ptr<redisContext, void (*)(redisContext*)> context_{nullptr, redisFree};
  StringSet seen_;
};

}  // namespace

absl::Status ReadRedis(const RedisSource& source, const RowSink& sink) {
  RedisReader reader(source, sink);
  TALLY_RETURN_IF_ERROR(reader.Connect());
  const std::string_view key = source.key;
  return key.ends_with('*') ? reader.ReadPlainKeys(key.substr(0, key.size() - 1))
                            : reader.ReadCollection();
}

}  // namespace tally::transfer
