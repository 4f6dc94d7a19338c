#include <absl/time/clock.h>

#include <array>

#include "cli/client.h"
#include "cli/commands.h"
#include "cli/reply.h"
#include "cli/simple_call.h"
#include "cli/terminal.h"
#include "cli/url.h"
#include "core/count.h"

namespace tally::cli {
namespace {

// Prints the events of one connection. The server sends each one's data on a single line.
class EventPrinter {
 public:
  explicit EventPrinter(bool as_json) : as_json_(as_json) {}

  absl::Status Feed(std::string_view data) {
    pending_ += data;
    std::string_view rest = pending_;
    for (std::size_t end = 0; (end = rest.find('\n')) != std::string_view::npos;) {
      TALLY_RETURN_IF_ERROR(TakeLine(rest.substr(0, end)));
      rest.remove_prefix(end + 1);
    }
    pending_.erase(0, pending_.size() - rest.size());
    if (pending_.size() <= 8 * kMaxBodyBytes) return absl::OkStatus();
    return Error(ErrorCode::kInvalid, "the reply is no stream of events; check --url");
  }

 private:
  absl::Status TakeLine(std::string_view line) {
    constexpr std::string_view kEvent = "event: ";
    constexpr std::string_view kData = "data: ";
    if (line.starts_with(kEvent)) event_ = line.substr(kEvent.size());
    if (!line.starts_with(kData)) return absl::OkStatus();
    if (event_ != "count" && event_ != "total" && event_ != "top") return absl::OkStatus();
    TALLY_ASSIGN_OR_RETURN(auto data, ParseReply(line.substr(kData.size())));
    if (!as_json_) return Print(Describe(data));
    data.as_object()["event"] = event_;
    return PrintJson(data);
  }

  [[nodiscard]] std::string Describe(const boost::json::value& data) const {
    const std::string time = absl::FormatTime("%T", absl::Now(), absl::LocalTimeZone());
    if (event_ == "total") return fmt::format("{}  total  {}\n", time, IntegerAt(data, "total"));
    if (event_ == "count") {
      return fmt::format("{}  {}  {}\n", time, TerminalSafe(TextAt(data, "key")),
                         IntegerAt(data, "count"));
    }
    static constexpr std::array<std::string_view, 4> kColumns = {"rank", "key", "count", "title"};
    return fmt::format("{}\n{}\n", time, TableOf(ItemsOf(Member(data, "items")), kColumns));
  }

  bool as_json_;
  std::string pending_;
  std::string event_;
};

std::string EventsPath(const Arguments& arguments) {
  const std::string board = arguments.Text("BOARD");
  std::string path = "/v1/events" + QueryOf(arguments, {"--limit", "--window"});
  const auto add = [&](std::string_view name, std::string_view value) {
    const char separator = path.find('?') == std::string::npos ? '?' : '&';
    path += fmt::format("{}{}={}", separator, name, PercentEncode(value));
  };
  for (const std::string& key : arguments.List("KEY"))
    add("counter", fmt::format("{}/{}", board, key));
  if (arguments.Has("--top")) add("top", board);
  if (arguments.Has("--total") || (!arguments.Has("KEY") && !arguments.Has("--top"))) {
    add("total", board);
  }
  return path;
}

absl::Status RunWatch(const Arguments& arguments) {
  TALLY_RETURN_IF_ERROR(BoardPath(arguments).status());
  if (!arguments.Has("--top") && (arguments.Has("--limit") || arguments.Has("--window"))) {
    return WrongCall("--limit and --window apply to the ranking; add --top");
  }
  TALLY_ASSIGN_OR_RETURN(const Client client, Client::From(arguments));
  for (bool first = true;; first = false) {
    EventPrinter printer(arguments.Has("--json"));
    bool connected = false;
    // The server sends a heartbeat well within this time.
    absl::Status status = client.Stream(EventsPath(arguments), absl::Minutes(2), [&](auto data) {
      connected = true;
      return printer.Feed(data);
    });
    if (!status.ok() && ((first && !connected) || !MayPass(status))) return status;
    if (connected) Note("The stream has ended; reconnecting.");
    absl::SleepFor(absl::Seconds(1));
  }
}

}  // namespace

Command WatchCommand() {
  using enum Parameter::Kind;
  return {
      .name = "watch",
      .summary = "Print counts, the total or the ranking as they change",
      .details =
          "It runs until interrupted, and reconnects by itself. --json prints one object a line.",
      .parameters = WithServerFlags({
          BoardParameter(),
          KeysParameter(),
          {"--total", "", "Watch the total too", kSwitch},
          {"--top", "", "Watch the ranking", kSwitch},
          {"--limit", "N", "How much of the ranking (default: 10)", kInteger},
          WindowFlag(),
          JsonFlag(),
      }),
      .examples = {"tally watch likes /posts/hello", "tally watch views --top --limit 5"},
      .run = RunWatch,
  };
}

}  // namespace tally::cli
