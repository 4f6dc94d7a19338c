pkg_check_modules(libpq REQUIRED IMPORTED_TARGET GLOBAL libpq>=14)
tally_library(postgres
  LIBS tally_store absl::synchronization OpenSSL::Crypto PkgConfig::libpq spdlog::spdlog
  TEST_LIBS tally_contract)
