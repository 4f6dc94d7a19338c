# Builds every test and whatever the tests run.
add_custom_target(tests)

# tally_library(NAME [TEST_ONLY] [LIBS ...] [TEST_LIBS ...])
#
# Makes the library tally_NAME from this folder's sources, and the test NAME_test from its files
# that end in _test.cc. A TEST_ONLY library is no part of the product.
function(tally_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "TEST_ONLY" "" "LIBS;TEST_LIBS")
  if(arg_TEST_ONLY AND NOT TALLY_TESTS)
    return()
  endif()
  file(GLOB sources CONFIGURE_DEPENDS *.cc)
  set(tests ${sources})
  list(FILTER sources EXCLUDE REGEX "(_test|/main)\\.cc$")
  list(FILTER tests INCLUDE REGEX "_test\\.cc$")

  if(sources)
    add_library(tally_${name} STATIC EXCLUDE_FROM_ALL ${sources})
    target_link_libraries(tally_${name} PUBLIC ${arg_LIBS})
    if(arg_TEST_ONLY)
      target_compile_options(tally_${name} PRIVATE -O0)
    endif()
  else()
    add_library(tally_${name} INTERFACE)
    target_link_libraries(tally_${name} INTERFACE ${arg_LIBS})
  endif()

  if(TALLY_TESTS AND tests)
    add_executable(${name}_test EXCLUDE_FROM_ALL ${tests})
    # Tests take longer to optimise than to run.
    target_compile_options(${name}_test PRIVATE -O0)
    target_link_libraries(${name}_test PRIVATE tally_${name} ${arg_TEST_LIBS} GTest::gmock_main)
    add_test(NAME ${name} COMMAND ${name}_test --gtest_brief=1)
    add_dependencies(tests ${name}_test)
  endif()
endfunction()
