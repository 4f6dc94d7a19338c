#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "core/count.h"

namespace tally::http {

inline constexpr std::size_t kMaxLabelBytes = 200;

// An SVG image of the label, which is valid UTF-8 and may be empty, beside the exact count.
std::string DrawBadge(std::string_view label, Count count);

}  // namespace tally::http
