// How RocksDB is set up for each family of rows.
#pragma once

#include <rocksdb/db.h>

#include <vector>

#include "store/embedded/database.h"

namespace tally::embedded {

rocksdb::DBOptions SharedOptions(const DatabaseOptions& options);
// In the order of Family.
std::vector<rocksdb::ColumnFamilyDescriptor> FamilyOptions(const DatabaseOptions& options);

}  // namespace tally::embedded
