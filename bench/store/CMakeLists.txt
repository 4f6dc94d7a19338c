find_package(benchmark CONFIG REQUIRED)
add_executable(store_bench EXCLUDE_FROM_ALL store_bench.cc workbench.cc)
target_link_libraries(store_bench PRIVATE tally_embedded benchmark::benchmark)
