find_package(RocksDB CONFIG REQUIRED)
# The static library starts and runs faster. ThreadSanitizer can ignore only a shared one.
if(TALLY_SANITIZE)
  set(rocksdb RocksDB::rocksdb-shared)
else()
  set(rocksdb RocksDB::rocksdb)
endif()
tally_library(embedded
  LIBS tally_ranked tally_store absl::btree absl::synchronization ${rocksdb}
       Threads::Threads
  TEST_LIBS tally_contract tally_embedded_testing)
