#include "http/pipeline.h"

#include <algorithm>
#include <utility>

#include "http/limits.h"
#include "http/routes.h"

namespace tally::http {
namespace {

constexpr std::size_t kMaxSpareExchanges = 2048;
// Buffers that have grown past this are freed rather than kept.
constexpr std::size_t kKeptBytes = 4096;
constexpr std::size_t kKeptOperations = 32;

void Trim(std::string& buffer) {
  if (buffer.empty() && buffer.capacity() > kKeptBytes) buffer.shrink_to_fit();
}

}  // namespace

Pipeline::Pipeline(Site& site, Requester& requester, const Address& peer, Seat seat,
                   std::function<void()> on_more)
    : site_(site),
      requester_(requester),
      peer_(peer),
      seat_(std::move(seat)),
      on_more_(std::move(on_more)),
      parser_(MaxBodyBytes) {}

void Pipeline::Advance(std::string_view bytes) {
  // Mostly a whole request has just arrived, and is parsed where it lies.
  const bool kept = !input_.empty();
  if (kept) bytes = input_.append(bytes);
  do {
    Collect();
  } while (waiting_ ? StartWaiting() : Parse(bytes));
  if (closing_) bytes = {};
  if (kept) {
    input_.erase(0, input_.size() - bytes.size());
  } else {
    input_ = bytes;
  }

  if (arriving_ && queue_.empty() && parser_.head_done() &&
      std::exchange(arriving_->message.expects_continue, false)) {
    output_ += "HTTP/1.1 100 Continue\r\n\r\n";
  }
  if (feed_) PullFeed();
  Trim(input_);
  Trim(output_);
}

bool Pipeline::Parse(std::string_view& bytes) {
  if (closing_ || output_.size() >= kMaxBacklogBytes) return false;
  if (!arriving_) {
    // Some clients send a line break after a body.
    bytes.remove_prefix(std::min(bytes.size(), bytes.find_first_not_of("\r\n")));
    if (bytes.empty()) {
      closing_ = input_ended_;
      return false;
    }
    arriving_ = Borrow();
    parser_.Begin(arriving_->message);
  }
  const absl::StatusOr<std::size_t> used = parser_.Put(bytes);
  if (!used.ok()) {
    Refuse(used.status());
    return true;
  }
  bytes.remove_prefix(*used);
  if (!parser_.done()) {
    if (input_ended_) Refuse(Error(ErrorCode::kInvalid, "the request was cut short"));
    return input_ended_;
  }
  ++requests_;
  closing_ = !arriving_->message.keep_alive;
  waiting_ = std::move(arriving_);
  site_.api.Prepare(*waiting_, peer_);
  if (seat_.kind == Seat::Kind::kTrial) waiting_->order = Order::kAlone;
  return true;
}

bool Pipeline::StartWaiting() {
  const Order order = waiting_->order;
  if (!queue_.empty() &&
      (order == Order::kAlone || order != queue_.front()->order ||
       queue_.size() >= (order == Order::kRead ? kMaxPipelinedReads : kMaxPipelinedWrites))) {
    return false;
  }
  Exchange& exchange = *queue_.emplace_back(std::move(waiting_));
  const std::size_t bytes = exchange.message.bytes();
  site_.running_bytes += bytes;
  if (seat_.kind == Seat::Kind::kTrial && !exchange.message.bearer()) {
    exchange.Fail(site_.seats.Refusal());
  } else if (site_.running_bytes > kMaxRunningBytes && exchange.message.path.starts_with("/v1/")) {
    exchange.Fail(Error(ErrorCode::kUnavailable, "the server is overloaded; try again shortly"));
  } else {
    site_.api.Start(exchange);
  }
  return true;
}

void Pipeline::Note(Exchange& replied) {
  site_.running_bytes -= replied.message.bytes();
  if (replied.has_valid_token()) {
    trusted_ = true;
    site_.seats.Release(seat_);
  } else if (seat_.kind == Seat::Kind::kTrial) {
    Stop();
  }
  if (replied.reply.feed && replied.reply.feed->endless()) AdmitStream(replied);
}

void Pipeline::AdmitStream(Exchange& exchange) {
  if (site_.services.hub.subscriptions() > site_.max_streams) {
    return exchange.reply.Fail(Error(
        ErrorCode::kUnavailable, "this server has no room for another stream; try again later"));
  }
  if (exchange.has_valid_token()) return;
  // Behind a proxy, a connection belongs to one visitor only once it is a stream.
  if (seat_.kind == Seat::Kind::kExempt) seat_ = site_.seats.Take(exchange.visitor);
  if (seat_.kind == Seat::Kind::kTrial || seat_.kind == Seat::Kind::kRefused) {
    exchange.reply.Fail(site_.seats.Refusal());
    Stop();
  }
}

void Pipeline::Collect() {
  auto next = queue_.begin();
  for (; next != queue_.end() && (*next)->replied; ++next) {
    Reply& reply = (*next)->reply;
    const Message& request = (*next)->message;
    if (reply.streamed) {
      // It ran alone, so only the refusal of what followed it can be behind it.
      queue_.erase(next + 1, queue_.end());
      closing_ = true;
      arriving_.reset();
      waiting_.reset();
      chunked_ = !request.http10;
      feed_ = std::move(reply.feed);
      if (feed_) feed_->Start(on_more_);
    }
    const bool last = closing_ && !waiting_ && next + 1 == queue_.end();
    AppendReply(request, reply, site_.date, last, output_);
    ++site_.replies[reply.status];
    GiveBack(std::move(*next));
  }
  queue_.erase(queue_.begin(), next);
}

void Pipeline::PullFeed() {
  Feed::State state = Feed::State::kOpen;
  // One who has closed its side may be waiting for a download, but has stopped listening to events.
  if (stopped_ || (input_ended_ && feed_->endless())) {
    state = feed_->endless() ? Feed::State::kFinished : Feed::State::kBroken;
  } else if (output_.empty()) {
    std::string piece;
    state = feed_->Pull(piece);
    if (!piece.empty()) AppendPiece(piece, chunked_, output_);
  }
  if (state == Feed::State::kFinished) AppendPiece({}, chunked_, output_);
  if (state != Feed::State::kOpen) feed_.reset();
}

void Pipeline::EndInput() { input_ended_ = true; }

void Pipeline::Stop() {
  closing_ = stopped_ = true;
  arriving_.reset();
  waiting_.reset();
}

void Pipeline::Refuse(const absl::Status& error, int status) {
  std::unique_ptr<Exchange> exchange = arriving_ ? std::move(arriving_) : Borrow();
  exchange->message.body.clear();
  exchange->message.body.shrink_to_fit();
  exchange->reply.Fail(error);
  if (status != 0) exchange->reply.status = status;
  exchange->replied = true;
  queue_.push_back(std::move(exchange));
  closing_ = refused_ = true;
}

void Pipeline::Abandon() {
  Stop();
  feed_.reset();
  site_.seats.Release(seat_);
  for (const auto& exchange : queue_) {
    exchange->abandoned = true;
    if (exchange->replied) exchange->reply.feed.reset();
  }
  input_.clear();
  output_.clear();
  Trim(input_);
  Trim(output_);
}

Pipeline::Wait Pipeline::wait() const {
  if (!queue_.empty() || feed_) return Wait::kServer;
  if (closing_) return Wait::kNothingMore;
  if (!arriving_) return Wait::kRequest;
  return parser_.head_done() ? Wait::kBody : Wait::kHead;
}

// Once it is closing it drops its input, and so still learns when the client has gone.
bool Pipeline::wants_input() const {
  return !input_ended_ && (closing_ || (!waiting_ && output_.size() < kMaxBacklogBytes));
}

std::size_t Pipeline::buffered_bytes() const {
  const auto& unstarted = arriving_ ? arriving_ : waiting_;
  return input_.size() + output_.size() + (unstarted ? unstarted->message.bytes() : 0);
}

std::unique_ptr<Exchange> Pipeline::Borrow() {
  auto& spares = site_.spare_exchanges;
  if (spares.empty()) spares.push_back(std::make_unique<Exchange>(site_.services));
  std::unique_ptr<Exchange> exchange = std::move(spares.back());
  spares.pop_back();
  exchange->requester = &requester_;
  return exchange;
}

void Pipeline::GiveBack(std::unique_ptr<Exchange> exchange) {
  if (site_.spare_exchanges.size() >= kMaxSpareExchanges ||
      exchange->message.bytes() + exchange->reply.body.capacity() > kKeptBytes ||
      exchange->operations.capacity() > kKeptOperations) {
    return;
  }
  exchange->Reset();
  site_.spare_exchanges.push_back(std::move(exchange));
}

}  // namespace tally::http
