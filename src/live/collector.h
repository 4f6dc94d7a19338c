// Gathers, on the engine's threads, what has changed among the things that someone watches. Its
// memory is bounded by what is watched, however much is written.
#pragma once

#include <functional>
#include <mutex>
#include <string>
#include <string_view>

#include "core/string_map.h"
#include "engine/engine.h"

namespace tally::live {

// What may have changed on one board. Its total and rankings always may have.
struct BoardNews {
  StringSet keys;
  bool any_key = false;
};

struct News {
  StringMap<BoardNews> boards;
  bool tokens = false;
};

// Safe from any thread.
class Collector final : public Watcher {
 public:
  // `on_news` must not block. It is called once, and not again until the news has been taken.
  explicit Collector(std::function<void()> on_news) : on_news_(std::move(on_news)) {}

  // Not counted: one Forget undoes any number of Watch calls. An empty key stands for the board
  // itself, which must be watched for as long as any of its keys.
  void Watch(std::string_view board, std::string_view key);
  void Forget(std::string_view board, std::string_view key);

  News Take();

  void OnCommit(const Batch& batch) override;
  void OnChanges(std::span<const Change> changes) override;

 private:
  // Null unless the board is watched.
  BoardNews* NewsOf(std::string_view board);
  void Announce();

  std::function<void()> on_news_;
  std::mutex mutex_;
  StringMap<StringSet> watched_;
  News news_;
  bool announced_ = false;
};

}  // namespace tally::live
