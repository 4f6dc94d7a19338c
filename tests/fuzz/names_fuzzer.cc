// Keys, settings, stored marks, times and cursors: any bytes crash nothing, and what is taken comes
// back the same.
#include <cstdint>

#include "core/board.h"
#include "core/key.h"
#include "core/marks.h"
#include "core/token.h"
#include "engine/cursor.h"

namespace tally {
namespace {

void CheckKey(std::string_view text) {
  const Settings settings{.url_keys = true, .keep_query = {"p", "q"}};
  std::string first;
  std::string second;
  const absl::StatusOr<std::string_view> key = NormalizeKey(settings, text, first);
  if (!key.ok()) return;
  TALLY_CHECK(NormalizeKey(settings, *key, second).value() == *key);
  TALLY_CHECK(DecodeCursor(EncodeCursor(*key, -1)).value()->key == *key);
}

void CheckSettings(std::string_view text) {
  const absl::StatusOr<Settings> settings = PatchSettings({}, text);
  if (!settings.ok()) return;
  const std::string record = EncodeBoard({.generation = 1, .settings = *settings});
  TALLY_CHECK(EncodeBoard(DecodeBoard("b", record).value()) == record);
}

}  // namespace
}  // namespace tally

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  tally::CheckKey(text);
  tally::CheckSettings(text);
  TALLY_CHECK(tally::CheckText("quoted", tally::Quote(text), tally::kMaxKeyBytes).ok());
  tally::DecodeBoard("b", text).IgnoreError();
  tally::DecodeCursor(text).IgnoreError();
  tally::DecodeGift(text);
  tally::DecodeKeyState(text);
  tally::ParseDay("day", text).IgnoreError();
  tally::ParseTime(text).IgnoreError();
  tally::ParseToken(text).IgnoreError();
  tally::ParseWindow(text).IgnoreError();
  return 0;
}
