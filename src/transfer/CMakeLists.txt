find_library(CSV_LIBRARY csv REQUIRED)
pkg_check_modules(hiredis REQUIRED IMPORTED_TARGET GLOBAL hiredis)
tally_library(transfer LIBS tally_engine tally_fetch ${CSV_LIBRARY} PkgConfig::hiredis)
