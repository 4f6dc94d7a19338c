tally_library(simulated TEST_ONLY LIBS tally_store TEST_LIBS tally_contract)
