// What tests of the running binary cannot reach from loopback: the limits on a remote address.
#include "http/pipeline.h"

#include <gmock/gmock.h>

#include <boost/asio/executor_work_guard.hpp>

#include "engine/testing/test_server.h"
#include "http/event_plan.h"

namespace tally::http {
namespace {

using testing::HasSubstr;

class Client final : public Requester {
 public:
  Client(Site& site, const Address& peer)
      : loop_(site.services.dispatcher.loop()),
        pipeline_(site, *this, peer, site.seats.Take(peer), [] {}) {}
  ~Client() override { pipeline_.Abandon(); }

  void OnReply(Exchange& exchange) override { pipeline_.Note(exchange); }

  std::string Ask(std::string_view token) {
    const std::string field =
        token.empty() ? "" : fmt::format("Authorization: Bearer {}\r\n", token);
    pipeline_.Advance(fmt::format("GET /v1/boards/b/counts HTTP/1.1\r\n{}\r\n", field));
    for (; pipeline_.output().empty(); pipeline_.Advance()) loop_.run_one();
    return std::exchange(pipeline_.output(), {});
  }

  [[nodiscard]] bool open() const { return pipeline_.wait() != Pipeline::Wait::kNothingMore; }

 private:
  boost::asio::io_context& loop_;
  Pipeline pipeline_;
};

class OneSeatEach : public testing::Test {
 protected:
  OneSeatEach() { server_.Do("b", ConfigureBoard{R"({"public": ["read"]})"}); }
  ~OneSeatEach() override { server_.engine().Stop(); }

  std::shared_ptr<Client> Connect(const char* address) {
    return std::make_shared<Client>(site_, *Address::Parse(address));
  }
  Seat::Kind TakeSeat(const char* address) { return seats_.Take(*Address::Parse(address)).kind; }

 private:
  TestWorld world_;
  TestServer server_{world_};
  boost::asio::io_context loop_;
  boost::asio::executor_work_guard<boost::asio::io_context::executor_type> busy_{
      loop_.get_executor()};
  Dispatcher dispatcher_{loop_, server_.engine()};
  live::Hub hub_{dispatcher_, FormatEvent};
  Workers workers_{loop_, 1, 1};
  Files files_{false};
  Services services_{dispatcher_, hub_, workers_, workers_, files_};
  const TrustedProxies proxies_;
  Api api_{dispatcher_, proxies_, ""};
  Seats seats_{proxies_, 1, 1};
  Site site_{services_, api_, seats_};
};

TEST_F(OneSeatEach, RefusesASecondConnectionUntilTheFirstCloses) {
  auto first = Connect("192.0.2.1");
  EXPECT_THAT(first->Ask(""), HasSubstr(" 200 "));
  EXPECT_THAT(Connect("192.0.2.1")->Ask(""), HasSubstr(" 429 "));
  EXPECT_THAT(Connect("192.0.2.2")->Ask(""), HasSubstr(" 200 "));
  first.reset();
  EXPECT_THAT(Connect("192.0.2.1")->Ask(""), HasSubstr(" 200 "));
}

TEST_F(OneSeatEach, ExemptsAValidTokenAndNoOther) {
  const auto visitor = Connect("192.0.2.1");
  std::vector<std::shared_ptr<Client>> holders;
  for (int i = 0; i < 5; ++i) {
    EXPECT_THAT(holders.emplace_back(Connect("192.0.2.1"))->Ask(kTestAdminToken),
                HasSubstr(" 200 "));
    EXPECT_TRUE(holders.back()->open());
  }
  const auto guesser = Connect("192.0.2.1");
  EXPECT_THAT(guesser->Ask("guess"), HasSubstr(" 401 "));
  EXPECT_FALSE(guesser->open());
}

TEST_F(OneSeatEach, BoundsTheConnectionsThatHaveYetToShowAToken) {
  EXPECT_EQ(TakeSeat("2001:db8::1"), Seat::Kind::kHeld);
  EXPECT_EQ(TakeSeat("2001:db8::2"), Seat::Kind::kTrial);
  EXPECT_EQ(TakeSeat("2001:db8::3"), Seat::Kind::kRefused);
  EXPECT_EQ(TakeSeat("::1"), Seat::Kind::kExempt);
}

}  // namespace
}  // namespace tally::http
