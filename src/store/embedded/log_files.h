// A sync that finds its file longer than before must also write the file's length, and so waits for
// the disk twice. Write-ahead logs are therefore filled with zeros a little ahead of their end,
// which nearly halves the time of a small commit. CutTornTail removes the zeros.
#pragma once

#include <cstddef>
#include <memory>

namespace rocksdb {
class Env;
}  // namespace rocksdb

namespace tally::embedded {

// The files of `base`, which must outlive them, with that many zeros at a time.
std::unique_ptr<rocksdb::Env> WithZerosAheadOfLogs(rocksdb::Env& base, std::size_t zero_bytes);

}  // namespace tally::embedded
