// HTTP on one connection, from bytes in to bytes out, with no socket. Pipelined requests run
// together where that cannot change what they see, and their replies leave in order.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "http/message_parser.h"
#include "http/site.h"

namespace tally::http {

class Pipeline {
 public:
  // What it is waiting for, its output aside.
  enum class Wait : std::uint8_t { kRequest, kHead, kBody, kServer, kNothingMore };

  // The requester passes each reply on to Note(). `on_more` asks it to call Advance().
  Pipeline(Site& site, Requester& requester, const Address& peer, Seat seat,
           std::function<void()> on_more);

  // Does all that can be done now, with these bytes after those that it has.
  void Advance(std::string_view bytes = {});
  void Note(Exchange& replied);
  // Whether Advance() has something to do. To be called once a second.
  bool Tick() { return feed_ && feed_->Tick(); }

  // Each of these is followed by Advance().
  void EndInput();
  // Takes no more requests. Those under way are still answered.
  void Stop();
  // Answers the request that is arriving with this error, and takes no more.
  void Refuse(const absl::Status& error, int status = 0);

  // Lets go of all that refers to the site. Exchanges that are running still come to Note().
  void Abandon();

  // The caller removes what it has sent.
  std::string& output() { return output_; }
  [[nodiscard]] Wait wait() const;
  [[nodiscard]] bool wants_input() const;
  [[nodiscard]] bool streaming() const { return feed_ != nullptr; }
  [[nodiscard]] bool refused() const { return refused_; }
  [[nodiscard]] bool trusted() const { return trusted_; }
  [[nodiscard]] std::size_t queued() const { return queue_.size(); }
  [[nodiscard]] std::uint64_t requests() const { return requests_; }
  // What it holds because the client is slow to send or to read.
  [[nodiscard]] std::size_t buffered_bytes() const;

 private:
  bool Parse(std::string_view& bytes);
  bool StartWaiting();
  void Collect();
  void AdmitStream(Exchange& exchange);
  void PullFeed();
  std::unique_ptr<Exchange> Borrow();
  void GiveBack(std::unique_ptr<Exchange> exchange);

  Site& site_;
  Requester& requester_;
  const Address peer_;
  Seat seat_;
  std::function<void()> on_more_;
  MessageParser parser_;

  std::string input_;  // Received, and not yet used by the parser.
  std::unique_ptr<Exchange> arriving_;
  std::unique_ptr<Exchange> waiting_;             // Whole, but not yet started.
  std::vector<std::unique_ptr<Exchange>> queue_;  // Started, in order.
  std::unique_ptr<Feed> feed_;
  std::string output_;

  std::uint64_t requests_ = 0;
  bool chunked_ = false;  // Of the feed.
  bool input_ended_ = false;
  bool closing_ = false;  // No further request is parsed.
  bool stopped_ = false;
  bool refused_ = false;
  bool trusted_ = false;  // It has shown a valid token.
};

}  // namespace tally::http
