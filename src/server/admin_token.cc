#include "server/admin_token.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>
#include <system_error>

namespace tally {

absl::StatusOr<std::string> LoadOrCreateAdminToken(const std::filesystem::path& file,
                                                   const Environment& environment) {
  std::string token;
  if (std::ifstream(file) >> token) return token;

  token = fmt::format("{:016x}{:016x}{:016x}", environment.random(), environment.random(),
                      environment.random());
  const std::string line = token + "\n";
  // An empty file is what a crash at the first start leaves. Its mode is not to be trusted.
  std::error_code absent;
  if (std::filesystem::file_size(file, absent) == 0) unlink(file.c_str());
  const int descriptor = open(file.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  const bool written = descriptor >= 0 &&
                       write(descriptor, line.data(), line.size()) == std::ssize(line) &&
                       fsync(descriptor) == 0;
  const std::error_code cause(errno, std::generic_category());
  if (descriptor >= 0) close(descriptor);
  if (written) return token;
  return Error(ErrorCode::kUnavailable,
               "cannot read or write the admin token in {}: {}; fix that file, or set TALLY_TOKEN",
               file.string(), cause.message());
}

}  // namespace tally
