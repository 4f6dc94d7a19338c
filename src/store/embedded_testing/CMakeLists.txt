tally_library(embedded_testing TEST_ONLY LIBS tally_embedded GTest::gmock)
