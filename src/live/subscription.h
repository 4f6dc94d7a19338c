// One subscriber's place in the topics that it watches. Destroying it unsubscribes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <list>
#include <optional>
#include <string>
#include <vector>

namespace tally::live {

struct Channel;
class Hub;
struct Pass;

class Subscription {
 public:
  // See Hub::Subscribe.
  explicit Subscription(Hub& hub) : hub_(hub) {}
  ~Subscription();
  Subscription(const Subscription&) = delete;
  Subscription& operator=(const Subscription&) = delete;

  // Called on the loop when there may be events to take, or the subscription has ended.
  void OnChange(std::function<void()> on_change) { on_change_ = std::move(on_change); }

  // Appends the latest event of each topic that has changed since it was last taken, until `out`
  // has `enough` bytes. The next call goes on from there.
  void TakeEvents(std::string& out, std::size_t enough);

  // Its access was taken away, or one of its topics can no longer be read.
  [[nodiscard]] bool ended() const { return ended_; }

 private:
  friend class Hub;

  struct Place {
    Channel* channel = nullptr;
    std::uint64_t version = 0;
  };

  Hub& hub_;
  std::function<void()> on_change_;
  std::vector<Place> places_;
  std::size_t next_place_ = 0;
  std::vector<Pass*> passes_;
  std::optional<std::list<Subscription*>::iterator> waking_at_;  // Its place in the hub's line.
  bool started_ = false;
  bool ended_ = false;
};

}  // namespace tally::live
