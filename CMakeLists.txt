cmake_minimum_required(VERSION 3.25)
project(tally VERSION 0.1.0 DESCRIPTION "Exact, ranked, live counters" LANGUAGES CXX)

option(TALLY_TESTS "Define the tests and benchmarks, which the default target leaves out" OFF)
set(TALLY_SANITIZE "" CACHE STRING "The value of -fsanitize=, such as address,undefined")

include(cmake/toolchain.cmake)
include(cmake/dependencies.cmake)
include(cmake/targets.cmake)

# Each folder with a CMakeLists.txt is a layer, and names the layers that it builds on.
file(GLOB layers CONFIGURE_DEPENDS
     web/CMakeLists.txt src/*/CMakeLists.txt src/*/*/CMakeLists.txt packaging/CMakeLists.txt)
if(TALLY_TESTS)
  file(GLOB tools CONFIGURE_DEPENDS bench/*/CMakeLists.txt tests/*/CMakeLists.txt)
endif()
foreach(layer IN LISTS layers tools)
  cmake_path(GET layer PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
