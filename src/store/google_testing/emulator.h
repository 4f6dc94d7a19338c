// Google's Firestore emulator, as a child process on a free loopback port.
#pragma once

#include <sys/types.h>

#include <memory>
#include <string>

#include "store/google_api/address.h"

namespace tally::google {

class Emulator {
 public:
  // Waits until it answers, and points the mode's emulator variable at it. kNotFound, with how to
  // get it, if it is not installed.
  static absl::StatusOr<std::unique_ptr<Emulator>> Start(Mode mode);

  ~Emulator();
  Emulator(const Emulator&) = delete;
  Emulator& operator=(const Emulator&) = delete;

 private:
  explicit Emulator(pid_t process) : process_(process) {}

  const pid_t process_;
};

}  // namespace tally::google
