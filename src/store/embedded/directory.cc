#include "store/embedded/directory.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <fstream>
#include <string_view>
#include <system_error>

namespace tally::embedded {
namespace {

namespace fs = std::filesystem;

constexpr const char* kFormatFile = "tally-format";
// Becomes the format file once the database exists. So a database that goes missing later is
// noticed, and one that a crash left half made is made again.
constexpr const char* kCreatingFile = "tally-format.new";
constexpr const char* kDatabaseFolder = "rocksdb";
// What a directory that its owner takes for empty may hold.
constexpr auto kHarmlessNames =
    std::to_array<std::string_view>({"lost+found", ".gitkeep", ".DS_Store", "admin-token"});

absl::Status Cannot(std::string_view verb, const fs::path& path,
                    std::error_code cause = {errno, std::generic_category()}) {
  return Error(ErrorCode::kUnavailable, "cannot {} {}: {}; fix that, or choose another --store",
               verb, path.string(), cause.message());
}

// Each new folder's own entry is synced too, or a power cut could take the whole store with it.
absl::Status MakeFolders(const fs::path& path, mode_t mode) {
  if (std::error_code ignored; path.empty() || fs::exists(path, ignored)) return absl::OkStatus();
  TALLY_RETURN_IF_ERROR(MakeFolders(path.parent_path(), path.has_filename() ? 0777 : mode));
  if (mkdir(path.c_str(), mode) != 0 && errno != EEXIST) return Cannot("create", path);
  return SyncPath(path / "..");
}

}  // namespace

absl::Status SyncPath(const fs::path& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return Cannot("open", path);
  absl::Status status = fsync(descriptor) == 0 ? absl::OkStatus() : Cannot("sync", path);
  close(descriptor);
  return status;
}

absl::StatusOr<std::unique_ptr<Directory>> Directory::Claim(const fs::path& path) {
  TALLY_RETURN_IF_ERROR(MakeFolders(path, 0700));
  const int descriptor = open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0) return Cannot("open the directory", path);
  std::unique_ptr<Directory> directory(new Directory(path, descriptor));
  if (flock(descriptor, LOCK_EX | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK) return Cannot("lock", path);
    return Error(ErrorCode::kUnavailable,
                 "{} is in use by another Tally server; stop that one, or choose another --store",
                 path.string());
  }
  std::error_code error;
  const bool formatted = fs::exists(path / kFormatFile, error);
  if (error) return Cannot("read", path, error);
  TALLY_RETURN_IF_ERROR(formatted ? directory->CheckFormat() : directory->StartCreating());
  return directory;
}

Directory::~Directory() { close(descriptor_); }

std::string Directory::database_path() const { return path_ / kDatabaseFolder; }

absl::Status Directory::CheckFormat() const {
  const fs::path path = path_ / kFormatFile;
  std::ifstream file(path);
  if (!file) return Cannot("read", path);
  std::int64_t version = 0;
  if (!(file >> version) || version < 1) {
    return Error(ErrorCode::kUnavailable,
                 "{} is damaged: it should hold a format version; restore a backup into a new "
                 "directory",
                 path.string());
  }
  if (version > kFormatVersion) {
    return Error(ErrorCode::kUnavailable,
                 "{} has format version {}, which is newer than this Tally's {}; upgrade Tally",
                 path_.string(), version, kFormatVersion);
  }
  return absl::OkStatus();
}

absl::Status Directory::StartCreating() {
  is_new_ = true;
  const fs::path creating = path_ / kCreatingFile;
  std::error_code error;
  if (fs::exists(creating, error)) {
    fs::remove_all(database_path(), error);
  } else {
    for (const fs::directory_entry& entry : fs::directory_iterator(path_, error)) {
      const std::string name = entry.path().filename();
      if (std::ranges::find(kHarmlessNames, name) != kHarmlessNames.end()) continue;
      return Error(ErrorCode::kUnavailable,
                   "{} is not a Tally store: it holds {} but no {}; give --store an empty or new "
                   "directory",
                   path_.string(), name, kFormatFile);
    }
  }
  if (error) return Cannot("prepare", path_, error);
  if (!(std::ofstream(creating) << kFormatVersion << '\n' << std::flush)) {
    return Cannot("write", creating);
  }
  TALLY_RETURN_IF_ERROR(SyncPath(creating));
  TALLY_RETURN_IF_ERROR(SyncPath(path_));
  return MakeFolders(database_path(), 0700);
}

absl::Status Directory::FinishCreating() {
  std::error_code error;
  fs::rename(path_ / kCreatingFile, path_ / kFormatFile, error);
  if (error) return Cannot("write", path_ / kFormatFile, error);
  is_new_ = false;
  return SyncPath(path_);
}

}  // namespace tally::embedded
