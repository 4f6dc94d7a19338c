#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <filesystem>

#include "cli/client.h"
#include "cli/commands.h"
#include "cli/terminal.h"
#include "transfer/backup_format.h"
#include "transfer/text.h"

namespace tally::cli {
namespace {

namespace fs = std::filesystem;

absl::Status CannotWrite(const fs::path& path) {
  return Error(ErrorCode::kInvalid, "cannot write {}: {}", path.string(), std::strerror(errno));
}

// Holds back Ctrl-C and SIGTERM while it lives, so that a half-written file can be removed first.
class HeldSignals {
 public:
  HeldSignals() {
    sigemptyset(&held_);
    sigaddset(&held_, SIGINT);
    sigaddset(&held_, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &held_, nullptr);
  }
  ~HeldSignals() { pthread_sigmask(SIG_UNBLOCK, &held_, nullptr); }
  HeldSignals(const HeldSignals&) = delete;
  HeldSignals& operator=(const HeldSignals&) = delete;

  static bool Arrived() {
    sigset_t pending;
    sigpending(&pending);
    return sigismember(&pending, SIGINT) == 1 || sigismember(&pending, SIGTERM) == 1;
  }

 private:
  sigset_t held_{};
};

// Gives the size of the backup, once it has been found whole.
absl::StatusOr<std::size_t> Download(const Client& client, std::FILE* file, const fs::path& path) {
  transfer::BackupVerifier verifier;
  Progress progress("Bytes backed up:", 0);
  std::size_t size = 0;
  const auto write = [&](std::string_view data) {
    if (std::fwrite(data.data(), 1, data.size(), file) != data.size()) return CannotWrite(path);
    size += data.size();
    progress.Advance(data.size());
    return verifier.Feed(data, [](std::string_view) { return absl::OkStatus(); });
  };
  TALLY_RETURN_IF_ERROR(
      client.Stream("/v1/backup", absl::Minutes(10), write, HeldSignals::Arrived));
  TALLY_RETURN_IF_ERROR(verifier.Finish().status());
  if (std::fflush(file) != 0) return CannotWrite(path);
  return size;
}

// The file appears only once it is whole and on disk, so a failure spares the backup before it.
absl::StatusOr<std::size_t> DownloadAndReplace(const Client& client, const fs::path& path) {
  const HeldSignals held;
  std::string partial = path.string() + ".partial-XXXXXX";
  const transfer::File file(fdopen(mkstemp(partial.data()), "wb"), std::fclose);
  if (!file) return CannotWrite(path);
  auto size = Download(client, file.get(), path);
  if (size.ok() && (fsync(fileno(file.get())) != 0 || rename(partial.c_str(), path.c_str()) != 0)) {
    size = CannotWrite(path);
  }
  if (!size.ok()) {
    unlink(partial.c_str());
    return size;
  }
  const transfer::File directory(std::fopen(path.parent_path().c_str(), "r"), std::fclose);
  if (directory && fsync(fileno(directory.get())) != 0) return CannotWrite(path);
  return size;
}

absl::Status RunBackup(const Arguments& arguments) {
  TALLY_ASSIGN_OR_RETURN(const Client client, Client::From(arguments));
  const std::string name = arguments.Text("FILE");
  if (name == "-") return Download(client, stdout, "the output").status();
  std::error_code error;
  const fs::path path = fs::weakly_canonical(fs::absolute(name, error), error);
  if (error || (fs::exists(name, error) && !fs::is_regular_file(name, error))) {
    return WrongCall(fmt::format("{} must be a plain file, or - for standard output", name));
  }
  TALLY_ASSIGN_OR_RETURN(const std::size_t size, DownloadAndReplace(client, path));
  return Print(fmt::format("Wrote {} to {}.\n", Plural(size, "byte"), TerminalSafe(name)));
}

}  // namespace

Command BackupCommand() {
  return {
      .name = "backup",
      .summary = "Save everything as of one moment, while the server goes on counting",
      .details =
          "The file holds settings, counts, windows, users' marks, ids, aliases and tokens, and\n"
          "restores onto any store. It appears only when complete, readable by you alone.",
      .parameters = WithServerFlags(
          {{"FILE", "", "The file to write, or - for standard output", Parameter::Kind::kPath}}),
      .examples = {"tally backup tally.backup", "tally backup - | gzip > tally.backup.gz"},
      .run = RunBackup,
  };
}

}  // namespace tally::cli
