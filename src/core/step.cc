#include "core/step.h"

#include <algorithm>

#include "core/access.h"
#include "core/digest.h"
#include "core/key.h"

namespace tally {
namespace {

constexpr std::string_view kPublicPrefix = "public:";
constexpr std::string_view kFirebasePrefix = "firebase:";

}  // namespace

absl::StatusOr<Span> SpanOf(const Settings& settings, const WindowAt& window, absl::Time now) {
  if (window.window.unit == Window::Unit::kAllTime) {
    if (window.at) return Error(ErrorCode::kInvalid, "at needs a window, such as window=day");
    return Span();
  }
  if (std::ranges::find(settings.windows, window.window) == settings.windows.end()) {
    return Error(ErrorCode::kInvalid,
                 "this board does not keep the window \"{}\"; add it to the setting windows",
                 NameOf(window.window));
  }
  const absl::CivilDay last = window.at ? *window.at : absl::ToCivilDay(now, settings.timezone);
  if (window.window.unit != Window::Unit::kRolling) return Span{window.window.unit, last};
  return Span{Window::Unit::kDay, last, window.window.days};
}

absl::Status Step::RequireBoard() const {
  if (workspace.board(board_id) != nullptr) return absl::OkStatus();
  if (is_public()) return NeedsToken();
  return Error(ErrorCode::kNotFound, "there is no board {}; the first write creates it",
               board_name);
}

absl::Status Step::EnsureBoard() {
  if (workspace.board(board_id) != nullptr || is_public()) return RequireBoard();
  workspace.ReplaceBoard(
      board_id, std::make_shared<const Board>(Board{.name = std::string(board_name),
                                                    .generation = MakeGeneration(facts.random())}));
  return absl::OkStatus();
}

void Step::EditBoard(const std::function<void(Board&)>& edit) {
  auto edited = std::make_shared<Board>(board());
  edit(*edited);
  workspace.ReplaceBoard(board_id, std::move(edited));
}

void Step::Enable(bool Features::* feature) {
  if (!(board().features.*feature))
    EditBoard([=](Board& board) { board.features.*feature = true; });
}

absl::StatusOr<std::string_view> Step::Normalize(std::string_view key) {
  std::string scratch;
  TALLY_ASSIGN_OR_RETURN(const std::string_view normal, NormalizeKey(settings(), key, scratch));
  return normal.data() == key.data() ? key : request.Keep(normal);
}

KeyState Step::StateOf(std::string_view key) {
  if (!board().features.key_marks) return {};
  const Mark* mark = marks().Get(Open(MarkKind::kKey, key));
  return mark == nullptr ? KeyState() : DecodeKeyState(mark->value);
}

void Step::SetState(std::string_view key, const KeyState& state) {
  Enable(&Features::key_marks);
  workspace.HoldExclusively(board_id);
  marks().Put(Open(MarkKind::kKey, key), Mark{Encode(state)});
}

Target Step::Follow(std::string_view key) {
  if (!board().features.key_marks) return {key};
  // A merge never closes a circle, but a reader may see aliases from different moments.
  constexpr int kMaxHops = 1000;
  KeyState state = StateOf(key);
  for (int hop = 0; !state.alias.empty() && hop < kMaxHops; ++hop) {
    key = request.Keep(state.alias);
    state = StateOf(key);
  }
  return {key, state.generation};
}

absl::StatusOr<Target> Step::Resolve(std::string_view key) {
  TALLY_ASSIGN_OR_RETURN(key, Normalize(key));
  return Follow(key);
}

MarkId Step::Open(MarkKind kind, std::string_view key, std::string_view subject) {
  return marks().Open(MarkAddress{kind, board().name, board().generation, key, subject});
}

const Mark* Step::Live(MarkId mark) const {
  const Mark* value = marks().Get(mark);
  const bool expired = value != nullptr && value->expires_at != 0 &&
                       value->expires_at <= absl::ToUnixSeconds(facts.now);
  return expired ? nullptr : value;
}

absl::StatusOr<std::string_view> Step::SubjectOf(OptionalText user) const {
  if (is_public() && !request.caller.firebase_uid.empty()) {
    if (user) return Error(ErrorCode::kForbidden, "the ID token names the user; leave out user");
    return digests().Of({kFirebasePrefix, request.caller.firebase_uid});
  }
  if (!user) return std::string_view();
  if (!is_public()) {
    const std::size_t prefix_bytes = user->starts_with(kPublicPrefix) ? kPublicPrefix.size() : 0;
    TALLY_RETURN_IF_ERROR(CheckText("user", *user, kMaxUserBytes + prefix_bytes));
    return digests().Of({*user});
  }
  TALLY_RETURN_IF_ERROR(CheckText("user", *user, kMaxUserBytes));
  if (user->size() < kMinPublicUserBytes) {
    return Error(ErrorCode::kInvalid,
                 "without a token, user must be a random secret of at least {} characters",
                 kMinPublicUserBytes);
  }
  return digests().Of({kPublicPrefix, *user});
}

absl::CivilDay Step::DayOf(absl::Time time) const {
  return absl::ToCivilDay(time, settings().timezone);
}

}  // namespace tally
