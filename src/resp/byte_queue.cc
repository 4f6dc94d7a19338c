#include "resp/byte_queue.h"

#include <algorithm>
#include <utility>

namespace tally::resp {

void ByteQueue::Release() {
  if (empty()) *this = ByteQueue();
}

void ByteQueue::MakeRoom(std::size_t size) {
  const std::string_view held = bytes();
  // Sliding is paid for by the bytes taken, and growing by doubling, so both stay linear.
  if (front_ >= held.size() && capacity_ - held.size() >= size) {
    held.copy(data_.get(), held.size());
  } else {
    const std::size_t capacity = std::max(2 * held.size(), held.size() + size);
    auto data = std::make_unique_for_overwrite<char[]>(capacity);
    held.copy(data.get(), held.size());
    data_ = std::move(data);
    capacity_ = capacity;
  }
  front_ = 0;
  back_ = held.size();
}

}  // namespace tally::resp
