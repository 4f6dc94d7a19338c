# Only Clang has libFuzzer. With another compiler the source is still compiled, so it cannot rot.
if(TALLY_SANITIZE MATCHES "fuzzer-no-link")
  add_executable(resp_fuzzer EXCLUDE_FROM_ALL session_fuzzer.cc)
  target_link_options(resp_fuzzer PRIVATE -fsanitize=fuzzer)
else()
  add_library(resp_fuzzer OBJECT EXCLUDE_FROM_ALL session_fuzzer.cc)
  add_dependencies(tests resp_fuzzer)
endif()
target_link_libraries(resp_fuzzer PRIVATE tally_resp)
