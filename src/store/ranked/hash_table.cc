#include "store/ranked/hash_table.h"

#include <algorithm>

#include "core/error.h"
#include "store/ranked/pool.h"

namespace tally::ranked {

// calloc does not touch a large block, so this takes no time.
HashTable::HashTable(std::size_t room)
    : room_(room),
      size_(room + room / 3 + 1),
      cells_(static_cast<std::uint32_t*>(std::calloc(size_, sizeof(std::uint32_t)))) {
  TALLY_CHECK(cells_ != nullptr);
  AskForHugePages(cells_.get(), size_ * sizeof(std::uint32_t));
}

void HashTable::Warm(std::size_t bytes) {
  const std::size_t cells = std::min(bytes / sizeof(std::uint32_t), size_ - warm_cells_);
  std::fill_n(cells_.get() + warm_cells_, cells, 0);
  warm_cells_ += cells;
}

void HashTable::Add(std::uint64_t hash, BucketId bucket) {
  TALLY_CHECK(room_ > 0);
  --room_;
  std::size_t at = Home(hash);
  while (cells_[at] != 0) at = After(at);
  cells_[at] = Cell(hash, bucket);
}

// This may take the equal cell of another key, which then finds ours further along the same run.
void HashTable::Move(std::uint64_t hash, BucketId from, BucketId to) {
  std::size_t at = Home(hash);
  for (; cells_[at] != Cell(hash, from); at = After(at)) TALLY_CHECK(cells_[at] != 0);
  cells_[at] = Cell(hash, to);
}

}  // namespace tally::ranked
