tally_library(contract TEST_ONLY LIBS tally_store GTest::gmock)
if(TALLY_TESTS)
  # Nothing refers to a test, so the linker would leave the tests in the archive.
  target_sources(tally_contract INTERFACE $<TARGET_OBJECTS:tally_contract>)
endif()
