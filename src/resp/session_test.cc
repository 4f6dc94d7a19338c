#include "resp/session.h"

#include <gmock/gmock.h>

#include <functional>
#include <limits>
#include <string>
#include <vector>

#include "core/error.h"

namespace tally::resp {
namespace {

using ::testing::EndsWith;
using ::testing::StartsWith;
using Sizes = std::vector<std::size_t>;

std::string Repeat(std::string_view text, std::size_t times) {
  std::string all;
  for (std::size_t i = 0; i < times; ++i) all += text;
  return all;
}

// Stands in for both the socket and the engine.
class Conversation : public ::testing::Test {
 protected:
  void SetUp() override {
    ASSERT_EQ(Say("AUTH secret\n"), "+OK\r\n");
    requests.clear();
  }

  // Hands over all the bytes at once, and gives the replies.
  std::string Say(std::string_view bytes) {
    while (!bytes.empty()) {
      const std::span<char> room = session.Room();
      const std::size_t size = bytes.copy(room.data(), room.size());
      session.Received(size);
      bytes.remove_prefix(size);
    }
    Session::Next next = session.Advance();
    for (; next == Session::Next::kAdvance || next == Session::Next::kSubmit;
         next = session.Advance()) {
      if (next == Session::Next::kSubmit) RunRequest();
    }
    closed = next == Session::Next::kClose;
    std::string replies(session.output().bytes());
    session.output().Take(replies.size());
    return replies;
  }

  void FailWith(ErrorCode code) {
    answer = [code](const Operation&, Result& result) { result.status = MakeError(code, "why"); };
  }

  void RunRequest() {
    requests.push_back(request.operations.size());
    request.results.resize(request.operations.size());
    for (std::size_t i = 0; i < request.operations.size(); ++i) {
      answer(request.operations[i], request.results[i]);
    }
    if (request.caller.token != "secret") request.Fail(MakeError(ErrorCode::kUnauthorized, "no"));
    session.Answer();
  }

  Request request;
  Session session{request, 7};
  std::function<void(const Operation&, Result&)> answer = [](const Operation&, Result& result) {
    result.count = 5;
    result.existed = true;
    result.detail = std::make_unique<Detail>(Ranking{.items = {{.key = "a", .count = 5}}});
  };
  Sizes requests;  // How many operations each had.
  bool closed = false;
};

TEST_F(Conversation, APipelineIsOneRequestAnsweredInOrder) {
  EXPECT_EQ(Say("PING\nINCR a\nINCRBY a x\nGET a\nMULTI\nINCR a\nEXEC\nZRANK b a\nECHO end\n"),
            "+PONG\r\n:5\r\n-ERR value is not an integer or out of range\r\n$1\r\n5\r\n"
            "+OK\r\n+QUEUED\r\n*1\r\n:5\r\n:0\r\n$3\r\nend\r\n");
  EXPECT_EQ(requests, Sizes{4});
}

TEST_F(Conversation, AWriteAfterAQueryStartsANewRequestExceptInATransaction) {
  Say("INCR a\nZRANK b a\nGET a\nINCR a\nINCR a\n");
  Say("MULTI\nZRANK b a\nINCR a\nEXEC\nINCR a\n");
  EXPECT_EQ(requests, (Sizes{3, 2, 2, 1}));
}

TEST_F(Conversation, ALongPipelineIsCutButATransactionIsNot) {
  Say(Repeat("INCR a\n", kPipelineItems + 1));
  Say("MULTI\n" + Repeat("INCR a\n", kPipelineItems + 1) + "EXEC\n");
  EXPECT_EQ(requests, (Sizes{kPipelineItems, 1, kPipelineItems + 1}));
}

TEST_F(Conversation, RangesOfUnknownSizeDoNotShareARequest) {
  Say("ZRANGE b 0 9\nZRANGE b -10 -1\nZRANGE b 0 -1\nZRANGE b 0 9223372036854775807\n");
  EXPECT_EQ(requests, (Sizes{2, 1, 1}));
}

TEST_F(Conversation, NothingOfABadCommandIsSubmitted) {
  EXPECT_THAT(Say("ZADD b 1 a 1.5 b\n"), StartsWith("-ERR value is not an integer"));
  EXPECT_THAT(Say("DEL a \"\\xff\"\n"), StartsWith("-ERR "));
  EXPECT_THAT(Say("MULTI\nINCR a\nNOPE\nEXEC\n"), EndsWith("previous errors.\r\n"));
  EXPECT_EQ(requests, Sizes{});
}

TEST_F(Conversation, AnOversizedTransactionIsRefusedWhole) {
  const std::string echo = "ECHO " + std::string(60'000, 'x') + "\n";
  EXPECT_THAT(
      Say("MULTI\nINCR a\n" + Repeat(echo, 300) + "EXEC\n"),
      EndsWith("split it\r\n-EXECABORT Transaction discarded because of previous errors.\r\n"));
  EXPECT_THAT(Say("MULTI\n" + Repeat("MGET" + Repeat(" a", 30'000) + "\n", 4) + "EXEC\n"),
              EndsWith("more than 100000 keys.\r\n"));
  EXPECT_EQ(Say("*100002\r\n$4\r\nMGET\r\n" + Repeat("$1\r\na\r\n", 100'001)),
            "-ERR a command names at most 100000 keys; split it\r\n");
  EXPECT_EQ(requests, Sizes{});
  EXPECT_EQ(Say("INCR a\n"), ":5\r\n");
}

TEST_F(Conversation, HelloChangesOnlyTheRepliesAfterIt) {
  const std::string replies = Say("ZRANGE b 0 0 WITHSCORES\nHELLO 3\nZRANGE b 0 0 WITHSCORES\n");
  EXPECT_THAT(replies, StartsWith("*2\r\n$1\r\na\r\n$1\r\n5\r\n%7\r\n"));
  EXPECT_THAT(replies, EndsWith("*1\r\n*2\r\n$1\r\na\r\n,5\r\n"));
}

TEST_F(Conversation, AFailedLoginChangesNothing) {
  EXPECT_THAT(Say("HELLO 3 AUTH default wrong SETNAME x\n"), StartsWith("-WRONGPASS"));
  EXPECT_EQ(Say("CLIENT GETNAME\nINCR a\n"), "$-1\r\n:5\r\n");
}

TEST_F(Conversation, NothingRunsBeforeALoginAndGuessingEnds) {
  EXPECT_EQ(Say("RESET\nINCR a\nMULTI\n"),
            "+RESET\r\n" + Repeat("-NOAUTH Authentication required.\r\n", 2));
  EXPECT_THAT(Say("AUTH \"\"\n"), StartsWith("-WRONGPASS"));
  EXPECT_EQ(requests, Sizes{});
  Say(Repeat("AUTH guess\n", 2UL * kMaxFailedLogins));
  EXPECT_EQ(requests.size(), kMaxFailedLogins);
  EXPECT_TRUE(closed);
}

TEST_F(Conversation, CommandsBeforeAProtocolErrorAreAnswered) {
  EXPECT_EQ(Say("INCR a\n*1\r\nx\r\nINCR a\n"),
            ":5\r\n-ERR Protocol error: expected '$', got 'x'\r\n");
  EXPECT_TRUE(closed);
}

TEST_F(Conversation, NoFailureOfTheStoreInvitesARetry) {
  FailWith(ErrorCode::kOutcomeUnknown);
  EXPECT_EQ(Say("INCR a\n"), "-ERR outcome_unknown: why\r\n");
  FailWith(ErrorCode::kUnavailable);
  EXPECT_EQ(Say("ZINCRBY b 1 a\nGET a\nDEL a\nZCARD b\nAUTH secret\n"),
            Repeat("-ERR unavailable: why\r\n", 5));
}

TEST_F(Conversation, AnUnknownBoardReadsAsEmptyButALostWriteIsAnError) {
  FailWith(ErrorCode::kNotFound);
  EXPECT_EQ(Say("ZSCORE b a\nZCARD b\nZRANGE b 0 -1\nZRANK b a WITHSCORE\nZREM b a\nEXISTS b\n"),
            "$-1\r\n:0\r\n*0\r\n*-1\r\n:0\r\n:0\r\n");
  EXPECT_EQ(Say("ZINCRBY b 1 a\nZADD b 1 a\nSET a 1\n"), Repeat("-ERR not_found: why\r\n", 3));
}

TEST_F(Conversation, AClientsTextCannotForgeAReply) {
  EXPECT_EQ(Say("\"a\\r\\n+OK\"\n"),
            "-ERR unknown command 'a  +OK', with args beginning with: \r\n");
}

TEST_F(Conversation, CountsOfEveryLengthAreSpelledInFull) {
  std::vector<Count> counts = {std::numeric_limits<Count>::min(),
                               std::numeric_limits<Count>::max()};
  for (Count power = 1; power < counts[1] / 10; power *= 10) {
    counts.insert(counts.end(), {power, power - 1, -power, 1 - power});
  }
  for (const Count count : counts) {
    answer = [count](const Operation&, Result& result) {
      result.existed = true;
      result.count = count;
    };
    const std::string digits = std::to_string(count);
    EXPECT_EQ(Say("GET a\n"), fmt::format("${}\r\n{}\r\n", digits.size(), digits));
  }
}

TEST_F(Conversation, ReleasingMemoryKeepsAnUnfinishedCommand) {
  Say(Repeat("INCR a\n", 10'000) + "*2\r\n$4\r\nECHO\r\n$2\r\nh");
  ASSERT_TRUE(session.swollen());
  session.Release();
  EXPECT_FALSE(session.swollen());
  EXPECT_EQ(Say("i\r\n"), "$2\r\nhi\r\n");
}

}  // namespace
}  // namespace tally::resp
