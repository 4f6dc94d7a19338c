pkg_check_modules(HIREDIS REQUIRED IMPORTED_TARGET hiredis)
add_executable(redis_load EXCLUDE_FROM_ALL main.cc pattern.cc)
target_link_libraries(redis_load PRIVATE PkgConfig::HIREDIS absl::flags absl::flags_parse)
add_dependencies(tests redis_load)
