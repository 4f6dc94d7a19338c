tally_library(live LIBS tally_net TEST_LIBS tally_engine_testing)
