#include "store/ranked/hash_table.h"

#include "core/error.h"
#include "store/ranked/pool.h"

namespace tally::ranked {

// calloc leaves a large table to be zeroed page by page as it is used, and not all in one stall.
HashTable::HashTable(std::size_t room)
    : room_(room),
      size_(room + room / 3 + 1),
      cells_(static_cast<std::uint32_t*>(std::calloc(size_, sizeof(std::uint32_t)))) {
  TALLY_CHECK(cells_ != nullptr);
  AskForHugePages(cells_.get(), size_ * sizeof(std::uint32_t));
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
