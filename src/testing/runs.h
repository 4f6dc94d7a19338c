// How random tests are seeded, and how long they go on.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <random>
#include <string>

namespace tally {

// TALLY_SEED, or a new one. Either way it is printed.
inline std::uint64_t TestSeed() {
  const char* const given = std::getenv("TALLY_SEED");
  const std::uint64_t seed = given != nullptr ? std::stoull(given) : std::random_device()();
  std::cout << "TALLY_SEED=" << seed << '\n';
  return seed;
}

// The second under TALLY_SOAK=1.
inline std::size_t Rounds(std::size_t quick, std::size_t soak) {
  return std::getenv("TALLY_SOAK") != nullptr ? soak : quick;
}

}  // namespace tally
