// The body of a reply that is made over time. The connection asks for more only once the client has
// taken what came before, so a slow client makes nothing pile up.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

namespace tally::http {

// For the loop's thread alone. Destroyed when the connection ends.
class Feed {
 public:
  enum class State : std::uint8_t { kOpen, kFinished, kBroken };

  virtual ~Feed() = default;

  // `on_more` is to be called, from a later turn of the loop, when Pull may have something to say.
  virtual void Start(std::function<void()> on_more) = 0;

  // Fills the empty `piece` with what is ready, if anything.
  virtual State Pull(std::string& piece) = 0;

  // Whether it goes on for as long as the client listens.
  [[nodiscard]] virtual bool endless() const { return false; }

  // Called once a second. True if Pull has something to say.
  virtual bool Tick() { return false; }
};

}  // namespace tally::http
