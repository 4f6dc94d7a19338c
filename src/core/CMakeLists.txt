pkg_check_modules(re2 REQUIRED IMPORTED_TARGET GLOBAL re2)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET GLOBAL libutf8proc)
tally_library(core
  LIBS absl::flat_hash_map absl::flat_hash_set absl::statusor absl::strings absl::time fmt::fmt
       Boost::json Boost::url OpenSSL::Crypto PkgConfig::re2 PkgConfig::utf8proc)
