#include "http/download.h"

#include <boost/asio/post.hpp>
#include <chrono>
#include <utility>

#include "http/services.h"

namespace tally::http {

class Download::Reader final : public Feed {
 public:
  explicit Reader(std::shared_ptr<Download> download) : download_(std::move(download)) {}

  ~Reader() override {
    download_->on_more_ = nullptr;
    const std::scoped_lock lock(download_->mutex_);
    download_->abandoned_ = true;
    download_->taken_.notify_one();
  }

  void Start(std::function<void()> on_more) override { download_->on_more_ = std::move(on_more); }

  State Pull(std::string& piece) override {
    const std::scoped_lock lock(download_->mutex_);
    piece = std::exchange(download_->piece_, {});
    download_->taken_.notify_one();
    if (!download_->outcome_) return State::kOpen;
    return download_->outcome_->ok() ? State::kFinished : State::kBroken;
  }

 private:
  std::shared_ptr<Download> download_;
};

void Download::Start(Exchange& exchange, Workers& workers, std::string_view content_type,
                     std::function<absl::Status(const Write&)> produce) {
  auto download = std::make_shared<Download>();
  download->begin_reply_ = [&exchange, content_type, finish = exchange.Defer(),
                            self = download.get()](const absl::Status& status) {
    if (status.ok()) {
      exchange.reply.Stream(content_type);
      exchange.reply.feed = std::make_unique<Reader>(self->shared_from_this());
    } else {
      exchange.reply.Fail(status);
    }
    finish();
  };
  auto& loop = exchange.services.dispatcher.loop();
  workers.Run(
      [download, &loop, &workers, produce = std::move(produce)] {
        return produce([&](std::string_view piece) {
          TALLY_RETURN_IF_ERROR(download->Put(piece, workers));
          boost::asio::post(loop, [download] { download->Announce(); });
          return absl::OkStatus();
        });
      },
      [download](const absl::Status& outcome) {
        download->outcome_ = outcome;
        download->Announce();
      });
}

absl::Status Download::Put(std::string_view piece, const Workers& workers) {
  std::unique_lock lock(mutex_);
  while (!abandoned_ && !workers.stopping()) {
    if (piece_.empty()) {
      piece_ = piece;
      return absl::OkStatus();
    }
    taken_.wait_for(lock, std::chrono::milliseconds(100));
  }
  return Error(ErrorCode::kUnavailable, "the connection has closed");
}

void Download::Announce() {
  if (begin_reply_) {
    std::exchange(begin_reply_, nullptr)(outcome_.value_or(absl::OkStatus()));
  } else if (on_more_) {
    // A copy, as the call may end the connection and with it the reader.
    const std::function<void()> on_more = on_more_;
    on_more();
  }
}

}  // namespace tally::http
