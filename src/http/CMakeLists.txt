include(${PROJECT_SOURCE_DIR}/cmake/embed.cmake)
find_package(ZLIB REQUIRED GLOBAL)
tally_library(http
  LIBS tally_fetch tally_live tally_transfer tally_web ZLIB::ZLIB
  TEST_LIBS tally_engine_testing)
tally_embed(tally_http kOpenApiJson openapi.json)
