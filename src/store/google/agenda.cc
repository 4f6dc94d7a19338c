#include "store/google/agenda.h"

#include <algorithm>

namespace tally::google {

void Agenda::Item::RunWithin(absl::Duration delay) {
  const Clock::time_point time = Clock::now() + absl::ToChronoMicroseconds(delay);
  due = std::min(due.value_or(time), time);
}

Agenda::Agenda(int threads) {
  for (int i = 0; i < threads; ++i) threads_.emplace_back([this] { Work(); });
}

void Agenda::Stop() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_all();
  threads_.clear();
}

void Agenda::Add(const std::string& name, absl::Duration delay, Job job) {
  const std::lock_guard lock(mutex_);
  items_.try_emplace(name, Item{std::move(job)}).first->second.RunWithin(delay);
  changed_.notify_all();
}

void Agenda::Work() {
  std::unique_lock lock(mutex_);
  while (!stopping_) {
    const auto start_of = [](const auto& item) {
      return item.second.running ? Clock::time_point::max() : *item.second.due;
    };
    const auto next = std::ranges::min_element(items_, {}, start_of);
    if (next == items_.end() || next->second.running) {
      changed_.wait(lock);
      continue;
    }
    if (const Clock::time_point start = start_of(*next); start > Clock::now()) {
      changed_.wait_until(lock, start);
      continue;
    }

    Item& item = next->second;
    item.running = true;
    item.due.reset();
    lock.unlock();
    const std::optional<absl::Duration> again = item.job();
    lock.lock();
    item.running = false;
    if (again) item.RunWithin(*again);
    if (!item.due) items_.erase(next);
  }
}

}  // namespace tally::google
