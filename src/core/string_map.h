// Hash containers that can be searched with a std::string_view, which some distributions' builds of
// Abseil do not treat as their own.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/hash/hash.h>

#include <functional>
#include <string>
#include <string_view>

namespace tally {

inline absl::string_view AbslView(std::string_view text) { return {text.data(), text.size()}; }

// Seeded anew in each process, so callers cannot choose keys that collide.
struct StringHash {
  using is_transparent = void;
  std::size_t operator()(std::string_view text) const {
    return absl::Hash<absl::string_view>{}(AbslView(text));
  }
};

template <typename Value>
using StringMap = absl::flat_hash_map<std::string, Value, StringHash, std::equal_to<>>;
using StringSet = absl::flat_hash_set<std::string, StringHash, std::equal_to<>>;

}  // namespace tally
