// One sample for /metrics, from whichever layer measured it.
#pragma once

#include <string>

namespace tally {

// A name that ends in "_total" is a Prometheus counter, any other a gauge. Samples of one name are
// listed together.
struct Metric {
  std::string name;
  std::string help;
  double value = 0;
  std::string labels;  // As between the braces: `code="invalid"`. Never a caller's text.
};

}  // namespace tally
