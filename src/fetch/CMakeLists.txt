find_package(CURL 7.80 REQUIRED GLOBAL)
tally_library(fetch LIBS tally_core CURL::libcurl OpenSSL::Crypto Threads::Threads)
