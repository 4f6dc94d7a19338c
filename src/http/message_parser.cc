#include "http/message_parser.h"

#include <algorithm>
#include <boost/beast/core/string.hpp>
#include <boost/beast/http/basic_parser.hpp>
#include <optional>
#include <utility>

#include "http/limits.h"

namespace tally::http {
namespace {

namespace beast = boost::beast;
using beast::error_code;
using beast::http::field;
using beast::http::verb;

Method MethodOf(verb method) {
  switch (method) {
    case verb::get:
      return Method::kGet;
    case verb::head:
      return Method::kHead;
    case verb::post:
      return Method::kPost;
    case verb::patch:
      return Method::kPatch;
    case verb::delete_:
      return Method::kDelete;
    case verb::options:
      return Method::kOptions;
    default:
      return Method::kOther;
  }
}

// A proxy may send the whole URL.
std::string_view WithoutAuthority(std::string_view target) {
  const std::size_t scheme_end = target.starts_with('/') ? target.npos : target.find("://");
  if (scheme_end == target.npos) return target;
  return target.substr(std::min(target.size(), target.find_first_of("/?", scheme_end + 3)));
}

bool AnnouncesPrefetch(beast::string_view name, beast::string_view value) {
  const bool purpose = beast::iequals(name, "sec-purpose") || beast::iequals(name, "purpose") ||
                       beast::iequals(name, "x-purpose") || beast::iequals(name, "x-moz");
  return purpose &&
         (value.contains("prefetch") || value.contains("prerender") || value.contains("preview"));
}

// Fields that are sent twice mean the same as one with both values.
void AppendField(std::string& list, std::string_view value) {
  if (!list.empty()) list += ',';
  list += value;
}

}  // namespace

class MessageParser::Parser final : public beast::http::basic_parser<true> {
 public:
  Parser(Message& message, BodyLimit body_limit) : message_(message), limit_for_(body_limit) {
    header_limit(kMaxHeadBytes);
  }

  absl::StatusOr<std::size_t> Put(std::string_view bytes) {
    std::size_t used = 0;
    error_code error;
    while (!error && !is_done() && used < bytes.size()) {
      const bool in_head = !is_header_done();
      const std::size_t step =
          put(boost::asio::buffer(bytes.data() + used, bytes.size() - used), error);
      used += step;
      if (in_head) head_bytes_ += step;
    }
    // Beast bounds neither a head that arrives field by field nor the lines of a chunked body.
    const std::size_t pending = error == beast::http::error::need_more ? bytes.size() - used : 0;
    if (error == beast::http::error::header_limit ||
        (is_header_done() ? std::max(head_bytes_, pending) : head_bytes_ + pending) >
            kMaxHeadBytes) {
      return Error(ErrorCode::kTooLarge,
                   "the URL and header fields exceed {} bytes; send long lists to POST /v1/read",
                   kMaxHeadBytes);
    }
    if (error == beast::http::error::body_limit) {
      return Error(ErrorCode::kTooLarge, "the body exceeds {} bytes; send it in smaller requests",
                   max_body_bytes_);
    }
    if (error && error != beast::http::error::need_more) {
      return Error(ErrorCode::kInvalid, "the request is not well-formed HTTP/1.1: {}",
                   error.message());
    }
    return used;
  }

 private:
  using Text = beast::string_view;

  void on_request_impl(verb method, Text /*name*/, Text target, int version,
                       error_code& /*error*/) override {
    const std::string_view local = WithoutAuthority(target);
    const std::size_t mark = local.find('?');
    message_.method = MethodOf(method);
    message_.http10 = version == 10;
    message_.path = local.substr(0, mark);
    if (mark != local.npos) message_.query = local.substr(mark + 1);
    max_body_bytes_ = limit_for_(message_.path);
    body_limit(max_body_bytes_);
  }

  void on_field_impl(field known, Text name, Text value, error_code& error) override {
    if (in_body_) return;  // A trailer field has passed no proxy's scrutiny.
    switch (known) {
      case field::authorization:
        return AppendField(message_.authorization, value);
      case field::origin:
        return AppendField(message_.origin, value);
      case field::user_agent:
        return AppendField(message_.user_agent, value);
      case field::if_none_match:
        return AppendField(message_.if_none_match, value);
      case field::accept_encoding:
        // Whoever weighs the codings gets none, which is always right.
        message_.accepts_gzip = value.contains("gzip") && !value.contains("gzip;");
        return;
      case field::expect:
        message_.expects_continue = !message_.http10 && beast::iequals(value, "100-continue");
        return;
      case field::transfer_encoding:
        // With any other, a proxy might see the request end elsewhere than we do.
        if (message_.http10 || !beast::iequals(value, "chunked")) {
          error = beast::http::error::bad_transfer_encoding;
        }
        return;
      case field::host:
      case field::content_length:
      case field::content_type:
        return;
      default:
        if (beast::iequals(name, "x-forwarded-for")) AppendField(message_.forwarded_for, value);
        message_.prefetch |= AnnouncesPrefetch(name, value);
    }
  }

  void on_header_impl(error_code& /*error*/) override { in_body_ = true; }

  std::size_t on_body_impl(Text bytes, error_code& /*error*/) override {
    message_.body.append(bytes.data(), bytes.size());
    return bytes.size();
  }

  std::size_t on_chunk_body_impl(std::uint64_t /*left*/, Text bytes, error_code& error) override {
    return on_body_impl(bytes, error);
  }

  void on_finish_impl(error_code& /*error*/) override { message_.keep_alive = keep_alive(); }

  void on_response_impl(int /*code*/, Text /*reason*/, int /*version*/,
                        error_code& /*error*/) override {}
  void on_body_init_impl(const boost::optional<std::uint64_t>& /*length*/,
                         error_code& /*error*/) override {}
  void on_chunk_header_impl(std::uint64_t /*size*/, Text /*extensions*/,
                            error_code& /*error*/) override {}

  Message& message_;
  BodyLimit limit_for_;
  std::size_t max_body_bytes_ = 0;
  std::size_t head_bytes_ = 0;
  bool in_body_ = false;
};

struct MessageParser::State {
  BodyLimit body_limit;
  std::optional<Parser> parser;  // Beast's parses one message in its life.
};

MessageParser::MessageParser(BodyLimit body_limit) : state_(std::make_unique<State>()) {
  state_->body_limit = body_limit;
}

MessageParser::~MessageParser() = default;

void MessageParser::Begin(Message& message) { state_->parser.emplace(message, state_->body_limit); }

absl::StatusOr<std::size_t> MessageParser::Put(std::string_view bytes) {
  return state_->parser->Put(bytes);
}

bool MessageParser::head_done() const { return state_->parser->is_header_done(); }

bool MessageParser::done() const { return state_->parser->is_done(); }

}  // namespace tally::http
