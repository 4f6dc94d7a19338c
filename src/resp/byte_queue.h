// Bytes in one piece that are added at the back and taken from the front.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string_view>

namespace tally::resp {

// Views of the bytes, taken or not, stay good until the next call of Room, Append or Release.
class ByteQueue {
 public:
  [[nodiscard]] std::string_view bytes() const { return {data_.get() + front_, size()}; }
  [[nodiscard]] std::size_t size() const { return back_ - front_; }
  [[nodiscard]] bool empty() const { return back_ == front_; }
  [[nodiscard]] std::size_t capacity() const { return capacity_; }

  // At least `size` bytes at the back, to be written and then committed.
  std::span<char> Room(std::size_t size) {
    if (capacity_ - back_ < size) [[unlikely]]
      MakeRoom(size);
    return {data_.get() + back_, capacity_ - back_};
  }
  void Commit(std::size_t size) { back_ += size; }
  void Append(std::string_view text) { Commit(text.copy(Room(text.size()).data(), text.size())); }

  void Take(std::size_t size) {
    front_ += size;
    if (empty()) front_ = back_ = 0;
  }
  void Truncate(std::size_t size) { back_ = front_ + size; }
  // Gives the memory back, if there are no bytes in it.
  void Release();

 private:
  void MakeRoom(std::size_t size);

  std::unique_ptr<char[]> data_;
  std::size_t capacity_ = 0;
  std::size_t front_ = 0;
  std::size_t back_ = 0;
};

}  // namespace tally::resp
