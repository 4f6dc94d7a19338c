// A path as a board's settings spell it: like/{key}, Channel/main/Video/{key:int}?namespace=prod.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.h"
#include "store/google_api/address.h"
#include "store/google_api/document.h"

namespace tally::google {

// Each key has one path and each path at most one key. A key is its own id wherever the database
// allows that; the others, such as a/b in Firestore, become "~" and their percent-encoding.
class Template {
 public:
  // `space` is the namespace to use if the text names none.
  static absl::StatusOr<Template> Parse(std::string_view text, Mode mode, std::string_view space);
  // A template with no place for a key.
  static absl::StatusOr<Path> ParsePath(std::string_view text, Mode mode, std::string_view space);

  [[nodiscard]] absl::StatusOr<Path> PathOf(std::string_view key) const;
  [[nodiscard]] std::optional<std::string> KeyOf(const Path& path) const;

  // The narrowest collection that holds every path. It may hold strangers too.
  [[nodiscard]] Collection collection() const;
  // The step that holds the key first. All steps before it are fixed.
  [[nodiscard]] std::size_t first_hole() const { return holes_.front(); }
  // Where the paths of an id that is `id` or greater begin.
  [[nodiscard]] Path LowerBound(std::string_view id) const;
  // Every key with this prefix has an id that starts with one of these. In ascending order.
  [[nodiscard]] std::vector<std::string> IdPrefixes(std::string_view prefix) const;
  [[nodiscard]] const Path& pattern() const { return pattern_; }

  bool operator==(const Template&) const = default;

 private:
  static absl::StatusOr<Template> ParseAny(std::string_view text, Mode mode,
                                           std::string_view space);
  [[nodiscard]] bool Escapes(std::string_view key) const;

  Mode mode_ = Mode::kFirestore;
  Path pattern_;  // With an empty id in each hole.
  std::vector<std::size_t> holes_;
};

}  // namespace tally::google
