#include "core/text.h"

#include <utf8proc.h>

namespace tally {

Character FirstCharacter(std::string_view text) {
  utf8proc_int32_t point = 0;
  const utf8proc_ssize_t bytes =
      utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                       static_cast<utf8proc_ssize_t>(text.size()), &point);
  if (bytes <= 0) return {.kind = Character::Kind::kInvalid};
  const bool control = utf8proc_category(point) == UTF8PROC_CATEGORY_CC;
  return {.kind = control ? Character::Kind::kControl : Character::Kind::kPrintable,
          .bytes = static_cast<std::size_t>(bytes)};
}

}  // namespace tally
