#include "store/google_testing/emulator.h"

#include <absl/time/clock.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <filesystem>

#include "fetch/http_client.h"

namespace tally::google {
namespace {

constexpr const char* kInstalledJar =
    "/usr/lib/google-cloud-sdk/platform/cloud-firestore-emulator/cloud-firestore-emulator.jar";

int FreePort() {
  const int probe = socket(AF_INET, SOCK_STREAM, 0);
  sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  TALLY_CHECK(bind(probe, reinterpret_cast<sockaddr*>(&address), size) == 0);
  getsockname(probe, reinterpret_cast<sockaddr*>(&address), &size);
  close(probe);
  return ntohs(address.sin_port);
}

}  // namespace

absl::StatusOr<std::unique_ptr<Emulator>> Emulator::Start(Mode mode) {
  const std::string named = Variable("FIRESTORE_EMULATOR_JAR");
  const std::string jar = named.empty() ? kInstalledJar : named;
  if (!std::filesystem::exists(jar)) {
    return Error(ErrorCode::kNotFound,
                 "install Google's package google-cloud-cli-firestore-emulator, or set "
                 "FIRESTORE_EMULATOR_JAR");
  }
  const int port = FreePort();
  const std::string port_flag = fmt::format("--port={}", port);
  const pid_t process = fork();
  if (process == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    const int nowhere = open("/dev/null", O_WRONLY);
    dup2(nowhere, STDOUT_FILENO);
    dup2(nowhere, STDERR_FILENO);
    execlp("java", "java", "-Xmx768m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp",
           jar.c_str(), "com.google.cloud.datastore.emulator.firestore.CloudFirestore",
           "--host=127.0.0.1", port_flag.c_str(),
           mode == Mode::kDatastore ? "--database-mode=datastore-mode" : nullptr, nullptr);
    _exit(1);
  }
  TALLY_CHECK(process > 0);
  std::unique_ptr<Emulator> emulator(new Emulator(process));

  const std::string host = fmt::format("127.0.0.1:{}", port);
  HttpClient client;
  for (const absl::Time deadline = absl::Now() + absl::Minutes(2);
       !client.Fetch({.url = "http://" + host}).ok(); absl::SleepFor(absl::Milliseconds(50))) {
    if (absl::Now() > deadline) return Error(ErrorCode::kUnavailable, "the emulator did not start");
  }
  setenv(mode == Mode::kDatastore ? "DATASTORE_EMULATOR_HOST" : "FIRESTORE_EMULATOR_HOST",
         host.c_str(), 1);
  return emulator;
}

Emulator::~Emulator() {
  kill(process_, SIGKILL);
  waitpid(process_, nullptr, 0);
}

}  // namespace tally::google
