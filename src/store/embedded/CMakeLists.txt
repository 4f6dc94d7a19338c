pkg_check_modules(rocksdb REQUIRED IMPORTED_TARGET GLOBAL rocksdb)
tally_library(embedded
  LIBS tally_ranked tally_store absl::btree absl::leak_check absl::synchronization
       PkgConfig::rocksdb Threads::Threads
  TEST_LIBS tally_contract tally_embedded_testing)
