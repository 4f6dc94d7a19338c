#include "core/request.h"

#include <algorithm>

namespace tally {

std::string_view Request::Keep(std::string_view text) {
  if (text.empty()) return {};
  char* copy = static_cast<char*>(texts_.allocate(text.size(), 1));
  std::ranges::copy(text, copy);
  return {copy, text.size()};
}

void Request::Fail(const absl::Status& status) {
  results.resize(operations.size());
  for (Result& result : results) result.status = status;
}

void Request::Clear() {
  caller = {};
  operations.clear();
  atomic = false;
  results.clear();
  failed_operation.reset();
  admission = {};
  texts_.release();
}

}  // namespace tally
