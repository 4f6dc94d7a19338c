tally_library(engine_testing TEST_ONLY LIBS tally_engine tally_simulated GTest::gmock)
