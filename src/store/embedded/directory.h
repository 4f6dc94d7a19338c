// The store's directory: whose it is, which format it has, and that one server uses it at a time.
#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "core/error.h"

namespace tally::embedded {

inline constexpr int kFormatVersion = 1;

// Makes a file's contents, or a folder's entries, durable.
absl::Status SyncPath(const std::filesystem::path& path);

class Directory {
 public:
  // Holds the directory until destroyed. A refusal has touched nothing in it.
  static absl::StatusOr<std::unique_ptr<Directory>> Claim(const std::filesystem::path& path);
  ~Directory();

  [[nodiscard]] std::string database_path() const;
  // A new store's database is yet to be created. Once it is, call FinishCreating().
  [[nodiscard]] bool is_new() const { return is_new_; }
  absl::Status FinishCreating();

 private:
  Directory(std::filesystem::path path, int descriptor)
      : path_(std::move(path)), descriptor_(descriptor) {}

  absl::Status CheckFormat() const;
  absl::Status StartCreating();

  std::filesystem::path path_;
  int descriptor_;
  bool is_new_ = false;
};

}  // namespace tally::embedded
