// What routes use beyond the operations that they ask for.
#pragma once

#include <functional>
#include <vector>

#include "http/files.h"
#include "http/workers.h"
#include "live/hub.h"
#include "net/dispatcher.h"

namespace tally::http {

struct Services {
  Dispatcher& dispatcher;
  live::Hub& hub;
  Workers& transfers;
  Workers& backups;
  Files& files;
  std::function<std::vector<Metric>()> metrics;  // Of this layer.
};

}  // namespace tally::http
