// Turns every spelling of one page's address into one key.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace tally {

// The decoded path without scheme, host, fragment, dot segments, a final slash or index.html, then
// the parameters named in `keep_query`, in order of name. What would read differently once decoded
// stays escaped, so the key of a key is itself.
std::string PageKey(std::string_view url, std::span<const std::string> keep_query);

}  // namespace tally
