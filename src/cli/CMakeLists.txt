find_package(CLI11 CONFIG REQUIRED)
tally_library(cli LIBS tally_server tally_google tally_transfer CLI11::CLI11)
target_compile_definitions(tally_cli PRIVATE TALLY_VERSION="${PROJECT_VERSION}")

add_executable(tally main.cc)
target_link_libraries(tally PRIVATE tally_cli)
# Rankings and marks are many small strings, made on one thread and freed on another.
if(NOT TALLY_SANITIZE)
  pkg_check_modules(jemalloc REQUIRED IMPORTED_TARGET jemalloc)
  target_link_libraries(tally PRIVATE PkgConfig::jemalloc)
endif()
